"""Forward-backward and Viterbi for a linear-chain CRF, over many sentences at once and without padding."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.text.bio import OUTSIDE

ILLEGAL = -1e4
"""A score so low that no path through it has any probability."""


def tag_names(labels: Sequence[str]) -> list[str]:
    """O is tag 0. Each label's B tag is odd and its I tag is the next one."""
    return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in "BI")]


def illegal_moves(tag_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Mark the first tags and the (from, to) steps that BIO forbids: an I tag must continue its own label."""
    tags = np.arange(tag_count)
    inside = (tags > 0) & (tags % 2 == 0)
    label = (tags + 1) // 2
    return inside, inside[None, :] & (label[:, None] != label[None, :])


class Transitions(NamedTuple):
    start: np.ndarray
    step: np.ndarray
    end: np.ndarray


class Lattice:
    """All tag paths through some sentences, none of them empty.

    Arrays that go in and out have one row a token, sentence after sentence. Inside, rows are packed by time with the
    longest sentence first, so that each step works on one slice. Probabilities are rescaled at every step instead of
    being kept as logarithms, which makes the step a matrix product.
    """

    def __init__(self, emissions: np.ndarray, lengths: np.ndarray, transitions: Transitions) -> None:
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts - lengths + 1
        self._scores = emissions.astype(np.float64)
        self._scores[self.firsts] += transitions.start
        self._scores[self.lasts] += transitions.end
        peaks = self._scores.max(axis=1)
        self._scores -= peaks[:, None]
        self._step_scores = transitions.step.astype(np.float64)
        self._step_odds = np.exp(self._step_scores)

        times = np.arange(len(emissions)) - np.repeat(self.firsts, lengths)
        self._packing = np.lexsort((-np.repeat(lengths, lengths), times))
        self._unpacking = np.argsort(self._packing)
        bounds = [0, *np.cumsum(np.bincount(times)).tolist()]
        self._opening = slice(bounds[1])
        self._steps = [
            (slice(before, before + stop - now), slice(now, stop))
            for before, now, stop in zip(bounds, bounds[1:], bounds[2:], strict=False)
        ]

        self._forward, self._backward, self._arriving, scales = self._sum_paths()
        self._log_scales = np.log(scales)
        self.log_partition: np.ndarray = np.add.reduceat(self._log_scales + peaks, self.firsts)

    def _sum_paths(self) -> list[np.ndarray]:
        odds = np.exp(self._scores[self._packing])
        forward = odds.copy()
        scales = np.empty((len(odds), 1))
        ones = np.ones((odds.shape[1], 1))
        scales[self._opening] = forward[self._opening] @ ones
        forward[self._opening] /= scales[self._opening]
        for before, now in self._steps:
            current = forward[now]
            current *= forward[before].dot(self._step_odds)
            current /= current.dot(ones, out=scales[now])

        backward = np.ones_like(odds)
        arriving = odds / scales
        reverse_odds = self._step_odds.T.copy()
        for before, now in reversed(self._steps):
            current = arriving[now]
            current *= backward[now]
            current.dot(reverse_odds, out=backward[before])
        # `arriving` weighs all that follows a step into a tag, so there is none into a first token.
        arriving[self._opening] = 0
        return [packed[self._unpacking] for packed in (forward, backward, arriving, scales[:, 0])]

    @property
    def marginals(self) -> np.ndarray:
        """The probability of each tag at each token."""
        return self._forward * self._backward

    def expected_steps(self, token_weights: np.ndarray) -> np.ndarray:
        """How often each (from, to) step is taken, summed over the tokens with these weights."""
        return (self._forward * token_weights[:, None])[:-1].T @ self._arriving[1:] * self._step_odds

    @cached_property
    def best_tags(self) -> np.ndarray:
        """The Viterbi path."""
        best = self._scores[self._packing]
        step_scores = self._step_scores[:, None, :]
        for before, now in self._steps:
            best[now] += np.maximum.reduce(best[before].T[:, :, None] + step_scores)
        tags = best.argmax(axis=1)
        into = self._step_scores.T.copy()
        for before, now in reversed(self._steps):
            tags[before] = (best[before] + into.take(tags[now], axis=0)).argmax(axis=1)
        return tags[self._unpacking]

    @cached_property
    def _best_log_steps(self) -> np.ndarray:
        """Each token's share of its best path's log probability."""
        tags = self.best_tags
        moves = self._step_scores[np.roll(tags, 1), tags]
        moves[self.firsts] = 0
        return moves + self._scores[np.arange(len(tags)), tags] - self._log_scales

    def best_probability(self) -> np.ndarray:
        """The probability of each sentence's best path."""
        return np.exp(np.add.reduceat(self._best_log_steps, self.firsts)).clip(0, 1)

    def span_probability(self, first: int, last: int) -> float:
        """For a span on the best path, the probability of all paths with exactly that span: B, I's, then no I."""
        begin, final = self.best_tags[first], self.best_tags[last]
        inside = begin + 1
        ending = self._backward[last, final]
        if last + 1 < len(self._arriving):
            ending -= self._step_odds[final, inside] * self._arriving[last + 1, inside]
        through = np.exp(self._best_log_steps[first + 1 : last + 1].sum())
        return min(1.0, max(0.0, float(self._forward[first, begin] * through * ending)))
