"""Choosing among spans that claim the same text."""

from bisect import bisect_left
from collections.abc import Iterable

from models.text.spans import Span


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Keep the more confident, then the longer, of any two that overlap. The result is in text order."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (-span.confidence, span.start - span.end, span.start)):
        index = bisect_left(kept, span)
        if not any(span.overlaps(neighbour) for neighbour in kept[max(0, index - 1) : index + 1]):
            kept.insert(index, span)
    return kept
