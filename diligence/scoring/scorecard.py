"""Counts a model's right, wrong and missed values against a file, and keeps the errors."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from models.estimation.estimates import LEAST_LABEL_MARKS, figures_of

T = TypeVar("T")

LONGEST_TEXT_SHOWN = 600


def unmatched(expected: Sequence[T], found: Sequence[T], same: Callable[[T, T], bool]) -> tuple[list[T], list[T]]:
    """Pair equal values off, each at most once, and return the missed and the wrong ones."""
    missed, wrong = [], list(found)
    for value in expected:
        at = next((at for at, other in enumerate(wrong) if same(value, other)), None)
        if at is None:
            missed.append(value)
        else:
            del wrong[at]
    return missed, wrong


@dataclass
class Scorecard:
    counts: dict[str, list[tuple[int, int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    """By label: the number of a contract or text, and its right, wrong and missed values."""
    errors: list[dict[str, Any]] = field(default_factory=list)
    items: int = 0
    _place: dict[str, str] = field(default_factory=dict)

    def begin(self, place: str, text: str = "") -> None:
        """Go on to the next contract or text."""
        self.items += 1
        self._place = {"place": place} | ({"text": text[:LONGEST_TEXT_SHOWN]} if text else {})

    def add(self, label: str, *, expected: int, missed: Sequence[str], wrong: Sequence[str]) -> None:
        """Count one label of the present contract or text, which should have had `expected` values."""
        self.counts[label].append((self.items, expected - len(missed), len(wrong), len(missed)))
        if missed or wrong:
            self.errors.append(self._place | {"label": label, "expected": list(missed), "found": list(wrong)})

    def scores(self) -> dict[str, Any]:
        """The figures for all labels together, with each label's under "labels"."""
        everything = [row for rows in self.counts.values() for row in rows]
        return _scores(everything) | {"labels": {label: _scores(rows) for label, rows in self.counts.items()}}


def _scores(rows: Sequence[tuple[int, int, int, int]]) -> dict[str, Any]:
    """In points from 0 to 100. The interval of F1 allows for errors that come together in one contract."""
    table = np.array(rows, dtype=np.intp).reshape(-1, 4)
    figures = figures_of(table[:, 1:].astype(float), np.ones(len(table)), table[:, 0])
    points = {name: figures[name] and round(100 * figures[name]["value"], 1) for name in ("precision", "recall", "f1")}
    bounds = {f"f1_{end}": figures["f1"] and round(100 * figures["f1"][end], 1) for end in ("low", "high")}
    return points | bounds | dict(zip(("right", "wrong", "missed"), table[:, 1:].sum(axis=0).tolist(), strict=True))


def summary_of(result: dict[str, Any]) -> str:
    """What was scored, in a sentence or three."""
    things = f"{'text' if result['kind'] == 'texts' else 'contract'}{'' if result['scored'] == 1 else 's'}"
    summary = f"{result['model']} on {result['scored']:,} {things}."
    if passages := result.get("passages"):
        levels = (
            f"{level}, precision {passages[level]['precision']} and recall {passages[level]['recall']}"
            for level in ("relevant", "likely")
        )
        summary += f" Of {passages['marked']:,} passages: AUPR {passages['aupr']}; {'; '.join(levels)}."
        summary += " The table is for whether a contract has a topic."
    return summary


def table_rows(result: dict[str, Any]) -> Iterator[list[str]]:
    """A result's figures as people are shown them, headings first. A handful of values gets only its counts."""
    yield ["Label", "Right", "Wrong", "Missed", "Precision", "Recall", "F1 (95% interval)"]
    for label, of in [*sorted(result["labels"].items()), ("All", result)]:
        shares = ["–" if of[name] is None else f"{of[name]:.1f}" for name in ("precision", "recall")]
        f1 = "–" if of["f1"] is None else f"{of['f1']:.1f} ({of['f1_low']:.0f}–{of['f1_high']:.0f})"
        if of["right"] + of["missed"] < LEAST_LABEL_MARKS:
            shares, f1 = ["–", "–"], "too few values"
        yield [label, *(f"{of[name]:,}" for name in ("right", "wrong", "missed")), *shares, f1]
