"""Labelled stretches of text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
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


def by_sentence(starts: Sequence[int], spans: Iterable[Span]) -> list[list[Span]]:
    """Group a text's spans under the sentences in which they begin. `starts` holds each sentence's offset."""
    grouped: list[list[Span]] = [[] for _ in starts]
    for span in spans:
        grouped[bisect_right(starts, span.start) - 1].append(span)
    return grouped
