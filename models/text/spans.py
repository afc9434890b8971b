"""Labelled stretches of text."""

from typing import NamedTuple

DEFAULT_LABELS = ("PARTY", "EDATE", "TDATE", "TERM", "MONEY", "JUR")


class Span(NamedTuple):
    """Offsets count code points and the end is exclusive, so `text[start:end]` is the span."""

    start: int
    end: int
    label: str
    confidence: float = 1.0

    def shifted(self, by: int) -> "Span":
        return self._replace(start=self.start + by, end=self.end + by)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end
