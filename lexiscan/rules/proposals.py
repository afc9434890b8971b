"""What the patterns for the register's columns work from and give back."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from lexiscan.reading import Document
from lexiscan.values.text import fold, offsets_of


class Proposal(NamedTuple):
    """A possible value, already normalised, and the words in the document that it comes from."""

    start: int
    end: int
    value: str
    score: float


class Sentences:
    """A document's sentences in folded form, to be found by a word that they hold."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.folded = fold(document.text)
        self.bounds = document.sentences
        self._starts = [start for start, _ in document.sentences]

    def holding(self, hints: Iterable[str]) -> list[int]:
        """The numbers of the sentences that hold any of these, in order."""
        offsets = (offset for hint in hints for offset in offsets_of(hint, self.folded))
        return sorted({self.number_at(offset) for offset in offsets}) if self.bounds else []

    def number_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    def __getitem__(self, number: int) -> tuple[int, str]:
        """The sentence's offset and its folded text."""
        start, end = self.bounds[number]
        return start, self.folded[start:end]
