"""Replays several strategies with several seeds, and sums up what each needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from training.simulation.replay import Experiment
from training.simulation.scoring import F1

RANDOM = "random"
BUDGETS = (0.005, 0.01, 0.02, 0.035, 0.05, 0.08, 0.13, 0.25, 0.5)
RANDOM_BUDGETS = (0.02, 0.05, 0.08, 0.25, 0.5)
"""Random choice does not depend on the model, so it needs no small rounds."""
ALWAYS_UP_TO = 0.08
"""Past this share, a strategy goes on only until it has met the targets."""
NEARLY_ALL = 0.99


class Summary(NamedTuple):
    """Means over the seeds."""

    share: float
    f1: float
    spread: float
    """The standard deviation of the seeds' F1."""
    span_f1: float

    @classmethod
    def of(cls, shares: Sequence[float], scores: Sequence[F1]) -> "Summary":
        fields, spans = zip(*scores, strict=True)
        return cls(round(fmean(shares), 5), *(round(x, 2) for x in (fmean(fields), pstdev(fields), fmean(spans))))


@dataclass
class Comparison:
    seeds: int
    words: int
    full: Summary
    curves: dict[str, list[Summary]] = field(default_factory=dict)
    random_at_half: float | None = None

    @property
    def targets(self) -> dict[str, float]:
        half = {} if self.random_at_half is None else {"random's F1 at half the pool": self.random_at_half}
        return {f"{NEARLY_ALL:.0%} of the whole pool's F1": round(NEARLY_ALL * self.full.f1, 2), **half}

    def needed(self, strategy: str, f1: float) -> float | None:
        """The first measured share that reached this F1. Nothing is interpolated."""
        return next((point.share for point in self.curves[strategy] if point.f1 >= f1), None)

    def as_json(self) -> dict[str, Any]:
        def pairs(part: str) -> dict[str, list[list[float]]]:
            return {name: [[at.share, getattr(at, part)] for at in curve] for name, curve in self.curves.items()}

        return {
            "full": self.full.f1,
            "curves": pairs("f1"),
            "spread": {"full": self.full.spread, "curves": pairs("spread")},
            "spans": {"full": self.full.span_f1, "curves": pairs("span_f1")},
            "targets": [
                {"target": target, "f1": f1, "share": {name: self.needed(name, f1) for name in self.curves}}
                for target, f1 in self.targets.items()
            ],
            "seeds": self.seeds,
            "words": self.words,
        }


def compare(
    experiment: Experiment,
    strategies: Sequence[str],
    *,
    seeds: int,
    budgets: Sequence[float] = (),
    on_point: Callable[[str, Summary], None] = lambda name, point: None,
) -> Comparison:
    """Compare sampling strategies by replaying labels. With `budgets`, each is measured at exactly those shares."""
    full = Summary.of([1.0], [experiment.whole_pool(seed) for seed in range(seeds)])
    on_point("whole pool", full)
    comparison = Comparison(seeds, experiment.cost, full, {strategy: [] for strategy in strategies})
    # Random goes first, since it sets one of the targets.
    for strategy in sorted(comparison.curves, key=lambda name: name != RANDOM):
        shares = sorted(set(budgets)) or (RANDOM_BUDGETS if strategy == RANDOM else BUDGETS)
        replays = [experiment.replay(strategy, seed, shares) for seed in range(seeds)]
        curve = comparison.curves[strategy]
        for budget, *points in zip([0, *shares], *replays, strict=True):
            summary = Summary.of([point.share for point in points], [point.f1 for point in points])
            if summary not in curve:
                curve.append(summary)
                on_point(strategy, summary)
            if strategy == RANDOM and budget == 0.5:
                comparison.random_at_half = summary.f1
            met = max(point.f1 for point in curve) >= max(comparison.targets.values())
            if met and budget >= ALWAYS_UP_TO and strategy != RANDOM and not budgets:
                break
    return comparison
