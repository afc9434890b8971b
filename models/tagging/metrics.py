"""Span precision, recall and F1. A span counts only when its offsets and label are exactly right."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from models.tagging.interface import Example, Prediction
from models.text.spans import Span


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of spans. A ratio whose denominator is zero is 0."""

    correct: int = 0
    predicted: int = 0
    expected: int = 0

    @property
    def precision(self) -> float:
        return self.correct / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.correct / max(1, self.expected)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(1, self.predicted + self.expected)

    def __add__(self, other: "Score") -> "Score":
        return Score(self.correct + other.correct, self.predicted + other.predicted, self.expected + other.expected)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "support": self.expected}


def span_scores(
    expected: Sequence[Iterable[Span]],
    predicted: Sequence[Iterable[Span]],
    unknown: Sequence[Collection[str]] | None = None,
) -> dict[str, Score]:
    """Score texts pairwise, by label. Where a label is `unknown` in a text, its spans there are not scored."""
    correct: Counter[str] = Counter()
    said: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for gold, guess, skipped in zip(expected, predicted, unknown or [()] * len(expected), strict=True):
        gold_set = {span[:3] for span in gold if span.label not in skipped}
        guess_set = {span[:3] for span in guess if span.label not in skipped}
        for counter, spans in ((wanted, gold_set), (said, guess_set), (correct, gold_set & guess_set)):
            counter.update(label for _, _, label in spans)
    return {label: Score(correct[label], said[label], wanted[label]) for label in sorted(said | wanted)}


def score_examples(examples: Sequence[Example], predictions: Sequence[Prediction]) -> dict[str, Score]:
    return span_scores([e.spans for e in examples], [p.spans for p in predictions], [e.unknown for e in examples])


def micro_average(scores: dict[str, Score]) -> Score:
    return sum(scores.values(), Score())
