"""Fitting a ranker to contracts whose right values are known, though not where they stand."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import scipy  # it loads `optimize` at first use, which spares every process that trains nothing
from scipy import sparse

from models.fields.counts import COUNTS, sum_over_sets
from models.fields.ranker import Features, Option, Ranker

RIGHT, WRONG, OPEN = 1, 0, -1
"""What is known of an option. A reviewer who removes one value leaves the others open."""

_FOLDS = 5
_GROUPS_FOR_EACH_USE = 100
_CALIBRATION_PENALTY = 4.0
_SMALLEST_WEIGHT = 0.002
_COUNT_SIZE = 1.5
"""As a feature's size does, this sets how fast the weights of the counts are learnt."""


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


class _Scores(NamedTuple):
    options: np.ndarray
    counts: np.ndarray
    """The weights of the counts: one row, or one for each example."""


class _Trial(NamedTuple):
    """One penalty, judged by cross-validation."""

    loss: float
    penalty: float
    slope: float
    intercept: float
    held_out: _Scores


def fit_ranker(examples: Sequence[RankingExample], prior: Ranker, *, penalties: Sequence[float]) -> Fit:
    """Move the prior's weights as far as the examples justify. Cross-validation picks the penalty and calibrates."""
    usable = [example for example in examples if example.options]
    if not usable:
        return Fit(prior, [[] for _ in examples])
    problem = _Problem(usable, prior)
    groups = sorted({example.group for example in usable}, key=lambda group: zlib.crc32(group.encode()))
    fold_of = {group: number % _FOLDS for number, group in enumerate(groups)}
    folds = np.array([fold_of[example.group] for example in usable])
    best = min((problem.cross_validate(folds, penalty) for penalty in penalties), key=lambda trial: trial.loss)
    ranker = problem.ranker(problem.fit(problem.weights, best.penalty), best.slope, best.intercept)
    probabilities = iter(problem.probabilities(best.held_out).tolist())
    return Fit(ranker, [[next(probabilities) for _ in example.options] for example in examples])


class _Problem:
    """The examples as matrices: mentions within options within examples.

    A change from the prior is a vector of the features' weights, then the counts'.
    """

    def __init__(self, examples: Sequence[RankingExample], prior: Ranker) -> None:
        self.prior = prior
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
        self.rights = np.add.reduceat((self.targets == RIGHT).astype(int), self.first_options)

    def scores(self, change: np.ndarray) -> tuple[_Scores, np.ndarray]:
        """The scores, and each mention's share of its option's."""
        weights = self.start + change[:-COUNTS]
        mentions = self.mention_rows @ weights
        totals = np.logaddexp.reduceat(mentions, self.first_mentions)
        options = self.prior.slope * (totals + self.option_rows @ weights) + self.prior.intercept
        counts = self.prior.counts + _COUNT_SIZE * change[-COUNTS:]
        return _Scores(options, counts), np.exp(mentions - totals[self.option_of])

    def probabilities(self, scores: _Scores) -> np.ndarray:
        if self.prior.single:
            return np.exp(scores.options - self._totals(scores.options)[self.example_of])
        return sum_over_sets(scores.options, self.first_options, scores.counts).options

    def loss(self, scores: _Scores, weights: np.ndarray) -> tuple[float, _Scores]:
        """The negative log-likelihood of what is known, and its gradient by the scores."""
        losses, gradient = self._losses_of_one(scores) if self.prior.single else self._losses_of_many(scores)
        return weights @ losses, _Scores(weights[self.example_of] * gradient.options, weights @ gradient.counts)

    def _losses_of_one(self, scores: _Scores) -> tuple[np.ndarray, _Scores]:
        answered = self.rights > 0
        allowed = np.where(self.targets == np.where(answered, RIGHT, OPEN)[self.example_of], scores.options, -np.inf)
        possible = np.logaddexp(np.logaddexp.reduceat(allowed, self.first_options), np.where(answered, -np.inf, 0))
        gradient = self.probabilities(scores) - np.exp(allowed - possible[self.example_of])
        return self._totals(scores.options) - possible, _Scores(gradient, np.zeros((len(answered), COUNTS)))

    def _losses_of_many(self, scores: _Scores) -> tuple[np.ndarray, _Scores]:
        """Every possible set holds the right options and any of the open ones."""
        right = self.targets == RIGHT
        # For each example: with this many open options, which count the set has.
        reaches = (self.rights[:, None] + np.arange(COUNTS))[:, :, None] == np.arange(COUNTS)
        count_weights = (reaches * np.atleast_2d(scores.counts)[:, None, :]).sum(axis=2)
        every = sum_over_sets(scores.options, self.first_options, scores.counts)
        only_open = np.where(self.targets == OPEN, scores.options, -np.inf)
        possible = sum_over_sets(only_open, self.first_options, count_weights)
        losses = every.log_total - possible.log_total - np.add.reduceat(right * scores.options, self.first_options)
        counts = every.counts - (reaches * possible.counts[:, :, None]).sum(axis=1)
        return losses, _Scores(every.options - possible.options - right, counts)

    def fit(self, weights: np.ndarray, penalty: float) -> np.ndarray:
        """The change from the prior that explains the examples best, under an L2 penalty."""

        def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
            scores, shares = self.scores(change)
            loss, (slopes, counts) = self.loss(scores, weights)
            features = slopes @ self.option_rows + (slopes[self.option_of] * shares) @ self.mention_rows
            gradient = np.concatenate([self.prior.slope * features, _COUNT_SIZE * counts])
            return loss + penalty / 2 * change @ change, gradient + penalty * change

        options = {"maxiter": 80, "maxcor": 6, "ftol": 1e-4}
        start = np.zeros(len(self.names) + COUNTS)
        return scipy.optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x

    def cross_validate(self, folds: np.ndarray, penalty: float) -> _Trial:
        """Score each example without its fold. The slope and the intercept stay near 1 and 0 while there are few."""
        options, counts = np.zeros(len(self.targets)), np.zeros((len(folds), COUNTS))
        for fold in np.unique(folds):
            held = folds == fold
            scores, _ = self.scores(self.fit(self.weights * ~held, penalty))
            options, counts[held] = np.where(held[self.example_of], scores.options, options), scores.counts

        def objective(line: np.ndarray) -> tuple[float, np.ndarray]:
            loss, (slopes, _) = self.loss(_Scores(line[0] * options + line[1], counts), self.weights)
            away = line - (1, 0)
            gradient = np.array([slopes @ options, slopes.sum()]) + _CALIBRATION_PENALTY * away
            return loss + _CALIBRATION_PENALTY / 2 * away @ away, gradient

        best = scipy.optimize.minimize(objective, (1, 0), jac=True, bounds=((0.3, 2), (None, None)))
        slope, intercept = best.x.tolist()
        return _Trial(best.fun, penalty, slope, intercept, _Scores(slope * options + intercept, counts))

    def ranker(self, change: np.ndarray, slope: float, intercept: float) -> Ranker:
        weights = Counter(dict(zip(self.names, change[:-COUNTS].tolist(), strict=True)))
        weights.update(self.prior.weights)
        return Ranker(
            {name: round(weight, 3) for name, weight in sorted(weights.items()) if abs(weight) >= _SMALLEST_WEIGHT},
            self.prior.single,
            round(slope * self.prior.slope, 4),
            round(slope * self.prior.intercept + intercept, 4),
            self.scores(change)[0].counts.round(3).tolist(),
        )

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
