"""One set of mentions from the patterns' hits and the tagger's spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence

from lexiscan.rules import without_overlaps
from models.text.spans import DEFAULT_LABELS, Span

_PASSED_OVER = 0.8
"""What is left of a hit's confidence when the tagger, which knows the label, marked nothing there."""
_AGREEMENT = 0.3
"""The share of a hit's doubt that a certain tagger removes. It read the hit, so it is no independent witness."""
_ALONE_POWER = 3
"""Where the patterns found nothing, only a sure tagger tends to be right: 0.95 becomes 0.86, 0.6 only 0.22."""
_NAME_POWER = 10
"""A tagger is sure of most companies' names, parties or not, so it takes more to overrule a pattern's doubt of one."""
_SURE_OF_ITS_EDGES = 0.9
_DATES = ("EDATE", "TDATE")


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
        # The tagger may say which role a date plays, but not that its year is an amount.
        inside_a_date = span.label not in _DATES and any(hit.label in _DATES for hit in hits[first:stop])
        if not agreeing and not inside_a_date and span.label in DEFAULT_LABELS:
            combined.append(span._replace(confidence=span.confidence**_ALONE_POWER))
    for hit in hits:
        if hit not in confirmed:
            # An amount is known by its form alone, whatever the tagger makes of the sentence.
            doubted = hit.label in tagger_labels and hit.label != "MONEY"
            combined.append(hit._replace(confidence=hit.confidence * (_PASSED_OVER if doubted else 1)))
    # A project's own label may mark the same words as a default one: a late fee is also an amount.
    return sorted(without_overlaps(combined) + [span for span in tagged if span.label not in DEFAULT_LABELS])


def _agreed(hit: Span, span: Span) -> Span:
    """The patterns parse dates and amounts to their ends, but only guess where a name stops."""
    confidence = hit.confidence + (1 - hit.confidence) * span.confidence * _AGREEMENT
    edges = span if span.label == "PARTY" and span.confidence >= _SURE_OF_ITS_EDGES else hit
    power = _NAME_POWER if span.label == "PARTY" else _ALONE_POWER
    return edges._replace(confidence=max(confidence, span.confidence**power))
