"""One pass over the sentences that several people labelled, to the counts that every figure is made of."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from models.text.bio import OUTSIDE, bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.tokens import TOKEN, tokenize

BLOCKS = 200
EXAMPLES = 3
_GOLDEN_RATIO = 0.6180339887


class Rated(NamedTuple):
    """A sentence, or a longer text, with the spans of two or more people."""

    key: int
    text: str
    raters: tuple[str, ...]
    spans: Sequence[Sequence[Span]]
    labels: frozenset[str] | None = None
    """The labels that all of them looked for, where that is not every one. The spans have no others."""
    tags: Sequence[Sequence[str]] | None = None
    """Where a file gave tags, they are compared as they are."""


class Cell(NamedTuple):
    """The sentences of one block that the same people labelled."""

    block: int
    raters: tuple[str, ...]
    labels: frozenset[str] | None


class Confusion(NamedTuple):
    kind: str
    """`missed` by one of the two, another `label` on the same words, or another `extent` of the same label."""
    labels: tuple[str, ...]


class ConfusionExample(NamedTuple):
    key: int
    marks: list[tuple[str, Span | None]]


@dataclass
class Counts:
    sentences: Counter[Cell] = field(default_factory=Counter)
    tags: dict[Cell, Counter[tuple[str, ...]]] = field(default_factory=lambda: defaultdict(Counter))
    """How many tokens got each combination of tags."""
    spans: dict[tuple[int, str, str, str], list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0, 0]))
    """By block, pair of raters and label: exact matches, overlapping matches, and the spans of both."""
    confusions: Counter[Confusion] = field(default_factory=Counter)
    examples: dict[Confusion, list[ConfusionExample]] = field(default_factory=lambda: defaultdict(list))


def count_ratings(rated: Sequence[Rated]) -> Counts:
    counts = Counts()
    for block, item in zip(_blocks(rated), rated, strict=True):
        cell = Cell(block, item.raters, item.labels)
        counts.sentences[cell] += 1
        if item.tags is None and not any(item.spans):
            counts.tags[cell][(OUTSIDE,) * len(item.raters)] += len(TOKEN.findall(item.text))
            continue
        tags, spans = _on_tokens(item)
        counts.tags[cell].update(zip(*tags, strict=True))
        for (first, ones), (second, others) in combinations(zip(item.raters, spans, strict=True), 2):
            _count_spans(counts, (block, first, second), ones, others)
            if ones != others:
                _count_confusions(counts, item.key, (first, second), ones, others)
    return counts


def _blocks(rated: Sequence[Rated]) -> Iterator[int]:
    """Spread each team's sentences over the blocks in order, so that a team with few still fills several."""
    sizes = Counter(item.raters for item in rated)
    places = {raters: number * _GOLDEN_RATIO % 1 for number, raters in enumerate(sizes)}
    for item in rated:
        yield int(places[item.raters] * BLOCKS / sizes[item.raters])
        places[item.raters] += 1


def _on_tokens(item: Rated) -> tuple[Sequence[Sequence[str]], Sequence[Sequence[Span]]]:
    """Each rater's tags and spans. Marks on the same tokens are the same mark, whatever spaces they take in."""
    if item.tags is not None:
        return item.tags, item.spans
    tokens = tokenize(item.text)
    if all(spans == item.spans[0] for spans in item.spans):
        return [spans_to_bio(tokens, item.spans[0])] * len(item.spans), item.spans
    tags = [spans_to_bio(tokens, spans) for spans in item.spans]
    return tags, [bio_to_spans(tokens, row) for row in tags]


def _overlapping(ones: Sequence[Span], others: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Every two spans that overlap, from two ordered lists that each have no overlap within."""
    one = other = 0
    while one < len(ones) and other < len(others):
        if ones[one].overlaps(others[other]):
            yield ones[one], others[other]
        if ones[one].end <= others[other].end:
            one += 1
        else:
            other += 1


def _count_spans(counts: Counts, place: tuple[int, str, str], ones: Sequence[Span], others: Sequence[Span]) -> None:
    for span in (*ones, *others):
        counts.spans[(*place, span.label)][2] += 1
    taken = given = None
    for one, other in zip(ones, others, strict=True) if ones == others else _overlapping(ones, others):
        # A span matches at most one other, so that cutting a mark in two gains nothing.
        if one.label == other.label and one is not taken and other is not given:
            taken, given = one, other
            tally = counts.spans[(*place, one.label)]
            tally[0] += one == other
            tally[1] += 1


def _count_confusions(
    counts: Counts, key: int, raters: tuple[str, str], ones: Sequence[Span], others: Sequence[Span]
) -> None:
    def note(kind: str, *spans: Span | None) -> None:
        confusion = Confusion(kind, tuple(sorted({span.label for span in spans if span})))
        counts.confusions[confusion] += 1
        examples = counts.examples[confusion]
        if not (examples and examples[-1].key == key):
            examples[:] = [*examples, ConfusionExample(key, list(zip(raters, spans, strict=True)))][-EXAMPLES:]

    met = list(_overlapping(ones, others))
    for one, other in met:
        if one != other:
            note("extent" if one.label == other.label else "label", one, other)
    for one in sorted(set(ones) - {one for one, _ in met}):
        note("missed", one, None)
    for other in sorted(set(others) - {other for _, other in met}):
        note("missed", None, other)
