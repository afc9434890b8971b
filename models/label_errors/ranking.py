"""Ranks labelled sentences by how much a model that never saw their labels disagrees with them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from models.label_errors.features import feature_rows
from models.label_errors.linear_crf import FeatureBatch, LinearCrf
from models.tagging.bilstm.lattice import tag_names
from models.tagging.interface import Example
from models.text.bio import bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.tokens import tokenize

FOLDS = 5
EPOCHS = 4
FEW_SENTENCES = 2000
"""With fewer that have marks, there are twice as many epochs."""
BATCH = 32
EMPTY_RATIO = 0.5
"""Sentences without marks drawn into an epoch for each one with marks."""
MOST_TOKENS = 2_000_000
"""Beyond this, the latest sentences are judged, those with marks or pattern hits first."""


class Suspect(NamedTuple):
    example: int
    score: float
    """At the least likely token, the log odds of another tag against the given one; less if the model is unsure."""
    expected: list[Span]
    is_likely: bool
    """Whether the model would have marked the sentence otherwise."""


class _Corpus:
    def __init__(self, examples: Sequence[Example], labels: Sequence[str]) -> None:
        self.names = tag_names(labels)
        numbers = {name: number for number, name in enumerate(self.names)}
        self.tokens = [tokenize(example.sentence.text) for example in examples]
        self.lengths = np.array([len(tokens) for tokens in self.tokens])
        self.firsts = np.cumsum(self.lengths) - self.lengths
        known = ([s for s in e.spans if s.label in labels and s.label not in e.unknown] for e in examples)
        tags = list(map(spans_to_bio, self.tokens, known))
        self.tags = np.array([numbers[tag] for row in tags for tag in row])
        self.features, self.width = feature_rows(examples, self.tokens, tags)
        self.barred = np.array([[name[2:] in example.unknown for name in self.names] for example in examples])

    def batches(self, chosen: np.ndarray, chance: np.random.Generator) -> Iterator[tuple[np.ndarray, FeatureBatch]]:
        """Sentences of like length go together, since a batch costs as many steps as its longest."""
        ordered = chosen[np.argsort(self.lengths[chosen] * chance.uniform(0.8, 1.2, len(chosen)))]
        for first in chance.permutation(np.arange(0, len(ordered), BATCH)):
            some = ordered[first : first + BATCH]
            lengths = self.lengths[some]
            rows = np.repeat(self.firsts[some] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
            yield (
                some,
                FeatureBatch(self.features[rows], self.tags[rows], np.repeat(self.barred[some], lengths, 0), lengths),
            )


def _within_budget(examples: Sequence[Example]) -> list[int]:
    order = sorted(range(len(examples)), key=lambda at: (not (examples[at].spans or examples[at].sentence.hints), -at))
    sizes = np.array([len(tokenize(examples[at].sentence.text)) for at in order])
    return sorted(np.array(order)[(sizes > 0) & (sizes.cumsum() <= MOST_TOKENS)].tolist())


def rank_label_errors(
    examples: Sequence[Example], labels: Sequence[str], *, on_progress: Callable[[float], None] = lambda done: None
) -> list[Suspect]:
    """The strongest first. The same examples always give the same ranking."""
    kept = _within_budget(examples)
    if not kept:
        return []
    corpus, chance = _Corpus([examples[at] for at in kept], labels), np.random.default_rng(0)
    marked = np.array([bool(examples[at].spans) for at in kept])
    hinted = np.array([bool(examples[at].sentence.hints) for at in kept])
    # Folds are of sentences, not contracts: the rest of a contract is the best evidence on one of its sentences.
    folds, suspects = chance.permutation(len(kept)) % FOLDS, []
    epochs = EPOCHS * (2 if marked.sum() < FEW_SENTENCES else 1)
    with threadpool_limits(1):
        for fold in range(FOLDS):
            model = LinearCrf(corpus.width, len(corpus.names))
            telling, empty = (np.flatnonzero((folds != fold) & side) for side in (marked | hinted, ~(marked | hinted)))
            for epoch in range(epochs):
                on_progress((fold + epoch / epochs) / FOLDS)
                drawn = chance.permutation(empty)[: round(EMPTY_RATIO * marked.sum())]
                for _, batch in corpus.batches(np.concatenate([telling, drawn]), chance):
                    model.learn(batch)
            for some, batch in corpus.batches(np.flatnonzero(folds == fold), chance):
                columns = (
                    np.split(column, np.cumsum(batch.lengths)[:-1]) for column in (*model.judge(batch), batch.tags)
                )
                for at, odds, entropy, best, given in zip(some.tolist(), *columns, strict=True):
                    expected = bio_to_spans(corpus.tokens[at], [corpus.names[tag] for tag in best.tolist()])
                    score = float(odds.max() - 2 * np.log1p(entropy.sum()))
                    suspects.append(Suspect(kept[at], score, expected, bool((best != given).any())))
    return sorted(suspects, key=lambda suspect: (-suspect.score, suspect.example))
