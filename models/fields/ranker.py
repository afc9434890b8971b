"""Scoring a field's candidate values. Nothing here imports SciPy, torch or scikit-learn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from operator import mul
from typing import NamedTuple

import numpy as np

from models.fields.counts import COUNTS, sum_over_sets

Features = dict[str, float]


class Option(NamedTuple):
    """One value that a field could have: its own features, and those of each place that mentions it."""

    features: Features
    mentions: list[Features]


class Ranking(NamedTuple):
    probabilities: list[float]
    """For each option, that it is a right value."""
    shares: list[list[float]]
    """For each option, how much of its score each mention gives."""
    nothing: float
    """The probability that no option is right."""


@dataclass(frozen=True)
class Ranker:
    """A log-linear model with a hidden mention (multiple-instance learning).

    An option scores the log-sum-exp of its mentions, so one telling mention is enough. With one value a contract, the
    options compete with each other and with "none", which scores 0. With many, see `counts`.
    """

    weights: Mapping[str, float]
    single: bool
    slope: float = 1.0
    intercept: float = 0.0
    """Platt scaling of the scores, fitted on contracts that the weights had not seen."""
    counts: list[float] = field(default_factory=lambda: [0.0] * COUNTS)
    """With many values a contract, the weights of having none, one and two."""

    def rank(self, options: Sequence[Option]) -> Ranking:
        scores, shares = [], []
        for option in options:
            mention_scores = list(map(self._score, option.mentions))
            total = _log_sum_exp(mention_scores)
            shares.append([math.exp(score - total) for score in mention_scores])
            scores.append(self.slope * (total + self._score(option.features)) + self.intercept)
        if self.single or not options:
            total = _log_sum_exp([0, *scores])
            return Ranking([math.exp(score - total) for score in scores], shares, math.exp(-total))
        sets = sum_over_sets(np.array(scores), np.array([0]), np.array([self.counts]))
        return Ranking(sets.options.tolist(), shares, float(sets.counts[0, 0]))

    def _score(self, features: Features) -> float:
        return sum(map(mul, features.values(), map(self.weights.get, features, repeat(0.0))))


def _log_sum_exp(scores: Sequence[float]) -> float:
    top = max(scores)
    return top + math.log(sum(math.exp(score - top) for score in scores))
