"""Checks on marked spans. Files are compared without Django, so this imports none of it."""

from collections.abc import Sequence
from itertools import pairwise

from models.text.spans import Span


def overlaps_in(spans: Sequence[Span]) -> tuple[Span, Span] | None:
    return next(((earlier, later) for earlier, later in pairwise(spans) if earlier.overlaps(later)), None)


def trimmed(text: str, span: Span) -> Span:
    """The span without the spaces that a mouse takes in."""
    marked = text[span.start : span.end]
    start = span.start + len(marked) - len(marked.lstrip())
    return span._replace(start=start, end=start + len(marked.strip()))
