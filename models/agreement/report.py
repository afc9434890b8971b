"""Every agreement figure: overall, by pair, by label and by person. The result can be stored as JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from models.agreement import coefficients
from models.agreement.coefficients import Floats
from models.agreement.counting import BLOCKS, Cell, Counts, Rated, count_ratings
from models.agreement.estimates import Coefficient, estimate
from models.text.bio import OUTSIDE

CONFUSIONS = 10

Json = dict[str, Any]
Integers = NDArray[np.int64]
Pair = tuple[str, str]


class Measure(NamedTuple):
    coefficient: Coefficient
    table: Floats
    size: int


def label_of(tag: str) -> str:
    return tag[2:] if tag[1:2] == "-" else tag


@threadpool_limits.wrap(1)  # on many small products, threads only wait for each other
def agreement_report(rated: Sequence[Rated], *, dated: bool = True) -> Json:
    """`rated` lists its raters in one order throughout and, if it is `dated`, runs from oldest to newest."""
    counts = count_ratings(rated)
    tables = _Tables(counts)

    def figures(within: Callable[[Cell], bool], measures: dict[str, Measure]) -> Json:
        cells = list(filter(within, counts.sentences))
        estimates = {name: estimate(*measure[:2], dated=dated) for name, measure in measures.items()}
        return {
            "sentences": sum(counts.sentences[cell] for cell in cells),
            "tokens": sum(counts.tags[cell].total() for cell in cells),
            **{name: value for name, (value, _) in estimates.items()},
            "details": {name: {"size": measures[name].size, **more} for name, (_, more) in estimates.items()},
        }

    def of_pair(pair: Pair) -> Json:
        both = figures(lambda cell: pair[0] in cell.raters and pair[1] in cell.raters, tables.between([pair]))
        return {"annotators": list(pair), **both}

    def of_label(label: str) -> Json:
        return {"label": label, **figures(lambda cell: _looked_for(cell.labels, label), tables.of_label(label))}

    def of_person(name: str) -> Json:
        measures = tables.between([pair for pair in tables.pairs if name in pair], first=name)
        return {"name": name, **figures(lambda cell: name in cell.raters, measures)}

    return figures(lambda cell: True, tables.between(list(tables.pairs)) | tables.among_all()) | {
        "pairs": [of_pair(pair) for pair in sorted(tables.pairs)],
        "labels": [of_label(label) for label in sorted({label_of(tag) for tag in tables.tags} - {OUTSIDE})],
        "annotators": [of_person(name) for name in sorted({name for pair in tables.pairs for name in pair})],
        "confusions": _confusions(counts),
    }


def _looked_for(labels: frozenset[str] | None, label: str) -> bool:
    return labels is None or label in labels


def _confusions(counts: Counts) -> list[Json]:
    return [
        {
            "kind": confusion.kind,
            "labels": list(confusion.labels),
            "count": count,
            "examples": [
                {"key": key, "marks": [{"annotator": name, "span": span and list(span[:3])} for name, span in marks]}
                for key, marks in counts.examples[confusion]
            ],
        }
        for confusion, count in counts.confusions.most_common(CONFUSIONS)
    ]


def _numbering() -> dict[Any, int]:
    numbers: dict[Any, int] = defaultdict(lambda: len(numbers))
    return numbers


class _Tables:
    """The counts as arrays, from which each figure's table of blocks is summed."""

    def __init__(self, counts: Counts) -> None:
        self.tags, self.pairs, self.label_sets, self.labels = _numbering(), _numbering(), _numbering(), _numbering()
        self.tags[OUTSIDE] = 0
        self.combinations: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        compared: Counter[tuple[int, ...]] = Counter()
        for cell, tally in counts.tags.items():
            pairs = [self.pairs[pair] for pair in combinations(cell.raters, 2)]
            label_set = self.label_sets[cell.labels]
            for tags, count in tally.items():
                ratings = [self.tags[tag] for tag in tags]
                self.combinations[tuple(sorted(ratings))][cell.block] += count
                for pair, (one, other) in zip(pairs, combinations(ratings, 2), strict=True):
                    compared[cell.block, pair, label_set, one, other] += count
        tokens = [(*key, count) for key, count in compared.items()]
        spans = [(key[0], self.pairs[key[1:3]], self.labels[key[3]], *tally) for key, tally in counts.spans.items()]
        self.tokens: Integers = np.array(tokens, np.int64).reshape(-1, 6)
        self.spans: Integers = np.array(spans, np.int64).reshape(-1, 6)

    def between(self, pairs: list[Pair], *, first: str | None = None) -> dict[str, Measure]:
        """These pairs' comparisons pooled. With `first`, that person stands on one side and the rest on the other."""
        numbers = [self.pairs[pair] for pair in pairs]
        block, pair, _, one, other, count = self.tokens[np.isin(self.tokens[:, 1], numbers)].T
        swap = np.isin(pair, [self.pairs[pair] for pair in pairs if pair[1] == first])
        sides = np.where(swap, other, one), np.where(swap, one, other)
        kappas = _kappas(block, sides, count, marked=one + other > 0, categories=len(self.tags))
        return kappas | _f1s(self.spans[np.isin(self.spans[:, 1], numbers)])

    def of_label(self, label: str) -> dict[str, Measure]:
        """A token either has the label or has not."""
        numbers = [number for labels, number in self.label_sets.items() if _looked_for(labels, label)]
        block, _, _, one, other, count = self.tokens[np.isin(self.tokens[:, 2], numbers)].T
        has = np.array([label_of(tag) == label for tag in self.tags], np.int64)
        kappas = _kappas(block, (has[one], has[other]), count, marked=one + other > 0, categories=2)
        return kappas | _f1s(self.spans[self.spans[:, 2] == self.labels[label]])

    def among_all(self) -> dict[str, Measure]:
        def measure(coefficient: Coefficient, counts_of: Callable[..., Floats], *, marked: bool) -> Measure:
            table, size = np.zeros((BLOCKS, 1 + len(self.tags))), 0
            for ratings, by_block in self.combinations.items():
                if any(ratings) or not marked:
                    table[list(by_block)] += np.outer(list(by_block.values()), counts_of(ratings, len(self.tags)))
                    size += by_block.total()
            return Measure(coefficient, table, size)

        fleiss = coefficients.fleiss_kappa, coefficients.fleiss_counts
        alpha = coefficients.krippendorff_alpha, coefficients.alpha_counts
        return {
            "fleiss_kappa": measure(*fleiss, marked=False),
            "marked_fleiss_kappa": measure(*fleiss, marked=True),
            "krippendorff_alpha": measure(*alpha, marked=False),
            "marked_krippendorff_alpha": measure(*alpha, marked=True),
        }


def _kappas(
    block: Integers, sides: tuple[Integers, Integers], count: Integers, *, marked: NDArray[np.bool_], categories: int
) -> dict[str, Measure]:
    def measure(weights: Integers) -> Measure:
        agreed = np.bincount(block, weights * (sides[0] == sides[1]), BLOCKS)
        given = [np.bincount(block * categories + side, weights, BLOCKS * categories) for side in sides]
        table = np.hstack([column.reshape(BLOCKS, -1) for column in (agreed, *given)], dtype=float)
        return Measure(coefficients.cohen_kappa, table, int(weights.sum()))

    return {"cohen_kappa": measure(count), "marked_kappa": measure(count * marked)}


def _f1s(spans: Integers) -> dict[str, Measure]:
    block, _, _, exact, overlapping, marked = spans.T

    def measure(matched: Integers) -> Measure:
        table = np.stack([np.bincount(block, column, BLOCKS) for column in (matched, marked)], axis=1, dtype=float)
        return Measure(coefficients.span_f1, table, int(marked.sum()))

    return {"exact_f1": measure(exact), "overlap_f1": measure(overlapping)}
