"""A linear-chain CRF that trains in seconds, so that it can be trained once for every fold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.label_errors.features import indicator
from models.tagging.bilstm.lattice import ILLEGAL, Lattice, Transitions, illegal_moves

RATE = 0.15
_START = 0.01


class FeatureBatch(NamedTuple):
    """One row for each token, sentence after sentence."""

    features: np.ndarray
    tags: np.ndarray
    barred: np.ndarray
    """The tags of labels that nobody looked for, on which the sentence is silent."""
    lengths: np.ndarray


@dataclass
class _Adagrad:
    values: np.ndarray

    def __post_init__(self) -> None:
        self._squares = np.full_like(self.values, _START)

    def step(self, rows: np.ndarray | slice, gradient: np.ndarray) -> None:
        self._squares[rows] += gradient**2
        self.values[rows] -= RATE * gradient / np.sqrt(self._squares[rows])


class LinearCrf:
    def __init__(self, features: int, tags: int) -> None:
        self._weights = _Adagrad(np.zeros((features, tags), np.float32))
        self._steps = _Adagrad(np.zeros((tags, tags)))
        self._illegal = illegal_moves(tags)

    def _scores(self, batch: FeatureBatch) -> tuple[np.ndarray, Transitions]:
        emissions = indicator(batch.features, len(self._weights.values)) @ self._weights.values + ILLEGAL * batch.barred
        first, step = (ILLEGAL * moves for moves in self._illegal)
        return emissions, Transitions(first, self._steps.values + step, np.zeros_like(first))

    def learn(self, batch: FeatureBatch) -> None:
        emissions, transitions = self._scores(batch)
        lattice = Lattice(emissions, batch.lengths, transitions)
        errors = lattice.marginals
        errors[np.arange(len(errors)), batch.tags] -= 1
        used, columns = np.unique(batch.features, return_inverse=True)
        self._weights.step(used, indicator(columns.reshape(batch.features.shape), len(used)).T @ errors)
        steps = lattice.expected_steps(np.ones(len(errors)))
        inner = np.delete(np.arange(len(errors)), lattice.firsts)
        np.subtract.at(steps, (batch.tags[inner - 1], batch.tags[inner]), 1)
        self._steps.step(slice(None), steps)

    def judge(self, batch: FeatureBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each token: the log odds of the likeliest other tag against the given one, the entropy, the best tag."""
        emissions, transitions = self._scores(batch)
        lattice = Lattice(emissions, batch.lengths, transitions)
        others = np.log(np.maximum(lattice.marginals, 1e-30))
        entropy, tokens = -(np.exp(others) * others).sum(axis=1), np.arange(len(others))
        given = others[tokens, batch.tags]
        others[tokens, batch.tags] = -np.inf
        return others.max(axis=1) - given, entropy, lattice.best_tags
