"""What every field's validation works from."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from lexiscan.fields.model import RankedValue
from lexiscan.reading import Document
from lexiscan.record import RecordWarning
from lexiscan.values.text import fold
from models.text.spans import Span

T = TypeVar("T")


class Mention(NamedTuple):
    number: int
    """Its place in the record's entities."""
    start: int
    end: int
    text: str
    confidence: float


@dataclass
class Candidate(Generic[T]):
    """A value with all its mentions."""

    value: T
    mentions: list[Mention] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def add(self, mention: Mention, score: float) -> None:
        self.mentions.append(mention)
        self.scores.append(score)

    @property
    def numbers(self) -> list[int]:
        return sorted(mention.number for mention in self.mentions)

    @property
    def score(self) -> float:
        """The best mention decides. Repeats add a little, since they are seldom independent."""
        best, *others = sorted(self.scores, reverse=True)[:3]
        return best + (1 - best) * 0.2 * sum(others)


class Evidence:
    """A document, its mentions by label, and the warnings raised so far."""

    def __init__(self, document: Document, spans: list[Span]) -> None:
        self.document = document
        self.text = document.text
        self.warnings: list[RecordWarning] = []
        self.spans = list(spans)
        self._numbers = {span[:3]: number for number, span in enumerate(spans)}
        self._mentions: dict[str, list[Mention]] = {}
        for number, span in enumerate(spans):
            mention = Mention(number, span.start, span.end, self.text[span.start : span.end], span.confidence)
            self._mentions.setdefault(span.label, []).append(mention)

    def mentions(self, label: str) -> list[Mention]:
        return self._mentions.get(label, [])

    def warn(self, code: str, message: str, field: str | None = None) -> None:
        self.warnings.append(RecordWarning(code, message, field))

    def cite(self, label: str, chosen: RankedValue, others: Iterable[Span] = ()) -> list[int]:
        """The numbers of the mentions that a value rests on, and of `others`. New ones are added to the spans."""
        telling = [mention._replace(confidence=mention.confidence * chosen.probability) for mention in chosen.mentions]
        numbers = set()
        for mention in (*telling, *others):
            if mention.start == mention.end:
                continue  # A choice can rest on the contract's silence.
            span = mention._replace(label=label)
            number = self._numbers.setdefault(span[:3], len(self.spans))
            if number == len(self.spans):
                self.spans.append(span)
            self.spans[number] = max(span, self.spans[number])
            numbers.add(number)
        return sorted(numbers)

    def sentence_of(self, mention: Mention) -> tuple[int, int]:
        sentences = self.document.sentences
        index = bisect_right(sentences, mention.start, key=lambda sentence: sentence[0]) - 1
        start, end = sentences[index] if index >= 0 else (mention.start, mention.end)
        return start, max(end, mention.end)

    def lead(self, mention: Mention, width: int) -> str:
        """The folded text before a mention, within its sentence."""
        return fold(self.text[max(self.sentence_of(mention)[0], mention.start - width) : mention.start])

    def tail(self, mention: Mention, width: int) -> str:
        """The folded text after a mention, within its sentence."""
        return fold(self.text[mention.end : min(self.sentence_of(mention)[1], mention.end + width)])


def rank(
    scored: Iterable[tuple[T, Mention, float]], key: Callable[[T], Hashable] = lambda value: value
) -> list[Candidate[T]]:
    """Group mentions by value, best first. Of two that score alike, the earlier wins."""
    candidates: dict[Hashable, Candidate[T]] = {}
    for value, mention, score in scored:
        candidates.setdefault(key(value), Candidate(value)).add(mention, score)
    return sorted(candidates.values(), key=lambda candidate: -candidate.score)


def rounded(confidence: float) -> float:
    return round(min(1.0, max(0.0, float(confidence))), 3)
