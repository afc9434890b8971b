"""BIO tags, which are always derived from spans and never stored."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from models.text.spans import Span
from models.text.tokens import Token

OUTSIDE = "O"


def touched_tokens(tokens: Sequence[Token], span: Span) -> range:
    return range(bisect_right(tokens, span.start, key=itemgetter(1)), bisect_left(tokens, span.end, key=itemgetter(0)))


def spans_to_bio(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    """Tag every token that a span touches. A token that two spans touch stays with the earlier one."""
    tags = [OUTSIDE] * len(tokens)
    free = 0
    for span in sorted(spans):
        touched = touched_tokens(tokens, span)
        first, stop = max(free, touched.start), touched.stop
        if first < stop:
            tags[first:stop] = [f"B-{span.label}"] + [f"I-{span.label}"] * (stop - first - 1)
            free = stop
    return tags


def bio_to_spans(tokens: Sequence[Token], tags: Sequence[str]) -> list[Span]:
    """An `I-` tag that continues nothing starts a span, as in IOB1."""
    spans: list[Span] = []
    open_label = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        if tag == OUTSIDE:
            open_label = None
        elif tag.startswith("I-") and tag[2:] == open_label:
            spans[-1] = spans[-1]._replace(end=end)
        else:
            open_label = tag[2:]
            spans.append(Span(start, end, open_label))
    return spans
