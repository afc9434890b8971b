"""One set of mentions from the patterns' hits and the tagger's spans."""

from collections.abc import Sequence

from lexiscan.fields.contract import overlapping
from lexiscan.rules import without_overlaps
from models.text.spans import DEFAULT_LABELS, Span

_DATES = ("EDATE", "TDATE")


def combine(hits: Sequence[Span], tagged: Sequence[Span]) -> list[Span]:
    """Merge the two for showing, each mention as sure as its surer source. Which are a field's value, a ranker decides.

    Both sequences are in text order, and the hits are free of overlaps.
    """
    combined = list(hits)
    own = []
    for span in tagged:
        touched = overlapping(hits, span)
        agreeing = [hit for hit in touched if hit.label == span.label]
        if span.label not in DEFAULT_LABELS:
            # A project's own label may mark the same words as a default one: a late fee is also an amount.
            own.append(span)
        elif agreeing:
            # The patterns parse dates and amounts to their ends, but only guess where a name stops.
            combined += [
                span if span.label == "PARTY" else hit._replace(confidence=span.confidence) for hit in agreeing
            ]
        elif span.label in _DATES or not any(hit.label in _DATES for hit in touched):
            # The tagger may say which role a date plays, but not that its year is an amount.
            combined.append(span)
    return sorted(without_overlaps(combined) + own)
