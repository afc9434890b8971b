"""One set of mentions from the patterns' hits and the tagger's spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence

from lexiscan.rules import without_overlaps
from models.text.spans import Span

_PASSED_OVER = 0.7
"""What is left of a hit's confidence when the tagger, which knows the label, saw it and marked nothing."""
_UNSUPPORTED = 0.8


def combine(hits: Sequence[Span], tagged: Sequence[Span], tagger_labels: Collection[str]) -> list[Span]:
    """Both sequences are in text order and free of overlaps."""
    combined = []
    confirmed = set()
    for span in tagged:
        first = bisect_right(hits, span.start, key=lambda hit: hit.end)
        stop = bisect_left(hits, span.end, key=lambda hit: hit.start)
        agreeing = [hit for hit in hits[first:stop] if hit.label == span.label]
        confirmed.update(agreeing)
        combined += [_agreed(hit, span) for hit in agreeing]
        if not agreeing:
            combined.append(span._replace(confidence=span.confidence * _UNSUPPORTED))
    for hit in hits:
        if hit not in confirmed:
            doubted = hit.label in tagger_labels and hit.label != "MONEY"
            combined.append(hit._replace(confidence=hit.confidence * (_PASSED_OVER if doubted else 1)))
    return without_overlaps(combined)


def _agreed(hit: Span, span: Span) -> Span:
    confidence = hit.confidence + (1 - hit.confidence) * span.confidence * 0.6
    return hit._replace(confidence=confidence)
