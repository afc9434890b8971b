"""What every kind of tagger reads, learns from and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from models.text.spans import Span


@dataclass(frozen=True, slots=True)
class TaggerInput:
    """One sentence. All spans that go with it count from the start of `text`."""

    text: str
    offset: int = 0
    document_length: int = 0
    hints: tuple[Span, ...] = ()
    """What the patterns found here."""


@dataclass(frozen=True, slots=True)
class Example:
    sentence: TaggerInput
    spans: tuple[Span, ...]
    group: str
    """Shared by near-duplicate documents, which must fall on one side of any split."""
    unknown: frozenset[str] = frozenset()
    """Labels that nobody looked for here: an unmarked token may still be one of them."""
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Prediction:
    spans: tuple[Span, ...]
    uncertainty: float
    """One minus the probability of the best tag sequence."""


@dataclass(frozen=True, slots=True)
class Progress:
    done: float
    """Share of the planned work, from 0 to 1."""
    message: str


class Tagger(Protocol):
    labels: tuple[str, ...]

    def predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]: ...
