"""Fitting a ranker to contracts whose right values are known, though not where they stand."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import scipy  # it loads `optimize` at first use, which spares every process that trains nothing
from scipy import sparse, special

from models.fields.ranker import Features, Option, Ranker

RIGHT, WRONG, OPEN = 1, 0, -1
"""What is known of an option. A reviewer who removes one value leaves the others open."""

_FOLDS = 5
_GROUPS_FOR_EACH_USE = 100
_CALIBRATION_PENALTY = 4.0
_SMALLEST_WEIGHT = 0.002


class RankingExample(NamedTuple):
    """One contract's options for one field."""

    options: Sequence[Option]
    targets: Sequence[int]
    group: str
    """Shared by versions of one contract, which count as one and fall on one side of any split."""
    weight: float = 1.0


@dataclass(frozen=True)
class Fit:
    ranker: Ranker
    held_out: list[list[float]]
    """Each example's probabilities from a ranker that had not seen its group."""


def fit_ranker(examples: Sequence[RankingExample], prior: Ranker, *, penalty: float, folds: int = _FOLDS) -> Fit:
    """Move the prior's weights as far as the examples justify, and calibrate the result by cross-validation."""
    usable = [example for example in examples if example.options]
    if not usable:
        return Fit(prior, [[] for _ in examples])
    problem = _Problem(usable, prior)
    change = problem.fit(problem.weights, penalty)
    groups = sorted({example.group for example in usable}, key=lambda group: zlib.crc32(group.encode()))
    fold_of = {group: number % folds for number, group in enumerate(groups)}
    example_folds = np.array([fold_of[example.group] for example in usable])
    scores = np.zeros(len(problem.targets))
    for fold in np.unique(example_folds):
        held = (example_folds == fold)[problem.example_of]
        scores[held] = problem.scores(problem.fit(problem.weights * (example_folds != fold), penalty))[0][held]
    slope, intercept = problem.calibrate(scores)
    probabilities = iter(problem.probabilities(slope * scores + intercept).tolist())
    weights = Counter(dict(zip(problem.names, change.tolist(), strict=True)))
    weights.update(problem.prior)
    kept = {name: round(weight, 3) for name, weight in sorted(weights.items()) if abs(weight) >= _SMALLEST_WEIGHT}
    held_out = [[next(probabilities) for _ in example.options] for example in examples]
    return Fit(Ranker(kept, prior.single, round(slope, 4), round(intercept, 4)), held_out)


class _Problem:
    """The examples as matrices: mentions within options within examples."""

    def __init__(self, examples: Sequence[RankingExample], prior: Ranker) -> None:
        self.single = prior.single
        self.prior: Mapping[str, float] = prior.weights
        self.names = _shared_features(examples, prior.weights)
        options = [option for example in examples for option in example.options]
        columns = {name: column for column, name in enumerate(self.names)}
        self.option_rows = _matrix([option.features for option in options], columns)
        self.mention_rows = _matrix([mention for option in options for mention in option.mentions], columns)
        self.start = np.array([prior.weights.get(name, 0.0) for name in self.names])
        self.option_of, self.first_mentions = _runs([len(option.mentions) for option in options])
        self.example_of, self.first_options = _runs([len(example.options) for example in examples])
        self.targets = np.fromiter(chain.from_iterable(example.targets for example in examples), int)
        self.weights = np.array([example.weight for example in examples])
        self.answered = np.maximum.reduceat(self.targets, self.first_options) == RIGHT
        self.allowed = self.targets == np.where(self.answered, RIGHT, OPEN)[self.example_of]

    def scores(self, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The options' scores, and each mention's share of its option's."""
        weights = self.start + change
        mentions = self.mention_rows @ weights
        totals = np.logaddexp.reduceat(mentions, self.first_mentions)
        return totals + self.option_rows @ weights, np.exp(mentions - totals[self.option_of])

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores - self._totals(scores)[self.example_of]) if self.single else special.expit(scores)

    def loss(self, scores: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-likelihood of what is known, and its gradient by the scores."""
        if not self.single:
            counted = weights[self.example_of] * (self.targets != OPEN)
            losses = np.logaddexp(0, scores) - self.targets * scores
            return counted @ losses, counted * (special.expit(scores) - self.targets)
        allowed = np.where(self.allowed, scores, -np.inf)
        possible = np.logaddexp(np.logaddexp.reduceat(allowed, self.first_options), np.where(self.answered, -np.inf, 0))
        gradient = self.probabilities(scores) - np.exp(allowed - possible[self.example_of])
        return weights @ (self._totals(scores) - possible), weights[self.example_of] * gradient

    def fit(self, weights: np.ndarray, penalty: float) -> np.ndarray:
        """The change from the prior's weights that explains the examples best, under an L2 penalty."""

        def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
            scores, shares = self.scores(change)
            loss, slopes = self.loss(scores, weights)
            gradient = slopes @ self.option_rows + (slopes[self.option_of] * shares) @ self.mention_rows
            return loss + penalty / 2 * change @ change, gradient + penalty * change

        options = {"maxiter": 80, "maxcor": 6, "ftol": 1e-4}
        return scipy.optimize.minimize(
            objective, np.zeros(len(self.names)), jac=True, method="L-BFGS-B", options=options
        ).x

    def calibrate(self, scores: np.ndarray) -> tuple[float, float]:
        """The slope and the intercept, which stay near 1 and 0 while there are few examples."""

        def objective(line: np.ndarray) -> tuple[float, np.ndarray]:
            loss, slopes = self.loss(line[0] * scores + line[1], self.weights)
            away = line - (1, 0)
            gradient = np.array([slopes @ scores, slopes.sum()]) + _CALIBRATION_PENALTY * away
            return loss + _CALIBRATION_PENALTY / 2 * away @ away, gradient

        slope, intercept = scipy.optimize.minimize(objective, (1, 0), jac=True, bounds=((0.3, 2), (None, None))).x
        return float(slope), float(intercept)

    def _totals(self, scores: np.ndarray) -> np.ndarray:
        return np.logaddexp(np.logaddexp.reduceat(scores, self.first_options), 0)


def _shared_features(examples: Sequence[RankingExample], known: Mapping[str, float]) -> list[str]:
    """Those of the prior or of two groups. A word that only one contract uses teaches little, and may be a secret."""
    by_group: dict[str, set[str]] = {}
    for example in examples:
        names = by_group.setdefault(example.group, set())
        for option in example.options:
            names.update(option.features, *option.mentions)
    counts = Counter(chain.from_iterable(by_group.values()))
    least = max(2, len(by_group) / _GROUPS_FOR_EACH_USE)  # Among many contracts, two that agree are chance.
    return sorted(name for name, count in counts.items() if count >= least or name in known)


def _matrix(rows: list[Features], columns: dict[str, int]) -> sparse.csr_array:
    spare = len(columns)
    indices = np.fromiter(map(columns.get, chain.from_iterable(rows), repeat(spare)), np.int32)
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), float)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((values, indices, ends), (len(rows), spare + 1))[:, :spare]


def _runs(lengths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """For consecutive runs of these lengths: each item's run, and each run's first item."""
    return np.repeat(np.arange(len(lengths)), lengths), np.cumsum([0, *lengths[:-1]])
