"""Recall and its interval.

Few sentences are relevant, so an audit seldom meets one far down the ranking, and a bound that assumes nothing stays
near zero. The main bound assumes that misses thin out: below the cut-off, ranks r to 2r hold no fewer than ranks 2r to
4r. At worst they are then spread as 1/rank. The audited sentences cover a known part of that spread, the audit's
reach, and the number of misses that it met is at least binomial with that chance.

Audited sentences lie along the last axis, so one call can judge many audits or many cut-offs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaincinv

from models.estimation.drawing import Floats
from models.recall.design import Ranks

Flags = NDArray[np.bool_]

RISK = 0.05
USUAL_THINNING = 0.25
"""Misses usually fall off as rank to the power of -1.25. The estimate takes that; the bound takes the worst case."""
TINY = 1e-9


@dataclass(frozen=True)
class Audit:
    size: int
    """Sentences in the ranking."""
    cut: int
    ranks: Ranks
    probability: Floats
    relevant: Flags
    answered: Flags
    least_probability: float | Floats
    """The lowest chance of being drawn that any sentence of the ranking had."""

    @property
    def misses(self) -> Flags:
        return self.relevant & (self.ranks >= self.cut)

    def deeper(self, rank: ArrayLike, *, usual: bool = False) -> Floats:
        """The share of all misses that lie at or below a rank: at most, or usually."""
        top, bottom, here = self.cut + 0.5, self.size + 0.5, np.clip(rank, self.cut, self.size) + 0.5
        if usual:
            top, bottom, here = (place**-USUAL_THINNING for place in (top, bottom, here))
            return (here - bottom) / max(top - bottom, TINY)
        return np.log(bottom / here) / max(np.log(bottom / top), TINY)

    def cover(self, *, usual: bool = False) -> Floats:
        """Each audited sentence's part of the reach."""
        return (self.deeper(self.ranks, usual=usual) - self.deeper(self.ranks + 1, usual=usual)) * self.answered

    def reach(self, *, usual: bool = False) -> Floats:
        return np.clip(self.cover(usual=usual).sum(-1) + (self.cut >= self.size), TINY, 1)

    def total(self, hits: Flags, level: float | None = None, spare: ArrayLike = 0.0) -> Floats:
        """How many sentences the hits stand for (Horvitz and Thompson), or a quantile of that (Fay and Feuer, 1997).

        `spare` is how many undrawn sentences one more hit would stand for, which keeps a count of nothing honest.
        """
        others, spare = hits * (1 / self.probability - 1), np.asarray(spare)
        mean, variance = others.sum(-1) + spare, (others / self.probability).sum(-1) + spare * (spare + 1)
        return hits.sum(-1) + (mean if level is None else _gamma(mean, variance, level))


@dataclass(frozen=True)
class Recall:
    value: Floats
    low: Floats
    high: Floats
    """Each end holds with 95% confidence."""
    assuming_nothing: Floats
    contradicted: Flags
    """A miss lay too deep for the assumption, so that `value` and `low` do without it."""


def _gamma(mean: Floats, variance: Floats, level: float) -> Floats:
    mean, variance = np.maximum(mean, TINY), np.maximum(variance, TINY)
    return gammaincinv(mean**2 / variance, level) * variance / mean


def _share(found: Floats, missed: Floats) -> Floats:
    return found / np.maximum(found + missed, TINY)


def missed_at_most(met: Floats, reach: Floats, level: float = 1 - RISK) -> Floats:
    """A mid-p bound on the misses in all, from those that the audit met."""
    unmet = (met + 0.5) * (1 - reach) / reach
    return met + _gamma(unmet, unmet / reach, level)


def recall_at_least(found: Floats, found_low: Floats, met: Floats, reach: Floats) -> Floats:
    """Bound recall from below. Both counts' errors add in quadrature, on the log odds (Zou and Donner, 2008)."""
    middle, most = (missed_at_most(met, reach, level) + TINY for level in (0.5, 1 - RISK))
    margin = np.hypot(np.log(most / middle), np.log((found + TINY) / (found_low + TINY)))
    return _share(found, middle * np.exp(margin))


def _contradicted(audit: Audit) -> Flags:
    """Under the assumption, would the deepest miss lie as deep in fewer than one audit in twenty?"""
    deepest = np.where(audit.misses, audit.ranks, -1).max(-1, initial=-1, keepdims=True)
    as_deep = np.minimum((audit.cover() * (audit.ranks >= deepest)).sum(-1) / audit.reach(), 1)
    met = audit.misses.sum(-1)
    return (met > 0) & (1 - (1 - as_deep) ** met < RISK) & (audit.reach() < 1 - RISK)


def measure(audit: Audit, shown: ArrayLike | None = None) -> Recall:
    """The recall of the first `shown` sentences, at least `cut` of them.

    The bounds at all depths follow from the one at the cut-off, so a depth may be chosen after seeing them.
    """
    shown = np.asarray(audit.cut if shown is None else shown)
    listed, perhaps = audit.ranks < shown[..., None], audit.relevant | ~audit.answered
    hits, met, left = audit.relevant & ~audit.misses, audit.misses.sum(-1), (audit.relevant & ~listed).sum(-1)

    def at_depth(recall: Floats, missed: Floats, *, usual: bool) -> Floats:
        still = np.clip(missed * audit.deeper(shown, usual=usual), left, np.maximum(missed - (met - left), left))
        return 1 - (1 - recall) * np.where(shown > audit.cut, still / np.maximum(missed, TINY), 1)

    found, missed, reach = audit.total(hits), met / audit.reach(usual=True), audit.reach()
    value = at_depth(_share(found, missed), missed, usual=True)
    at_cut = recall_at_least(found, audit.total(hits, RISK), met, reach)
    low = at_depth(at_cut, missed_at_most(met, reach), usual=False)

    undrawn = audit.size - shown - (~listed).sum(-1)
    most = audit.total(perhaps & ~listed, 1 - RISK / 2, spare=1 / audit.least_probability - 1)
    most = np.minimum(most, (perhaps & ~listed).sum(-1) + undrawn)
    plain_low = _share(audit.total(audit.relevant & listed, RISK / 2), most)
    plain_value = _share(audit.total(audit.relevant & listed), audit.total(audit.relevant & ~listed))
    spare = shown / np.maximum(listed.sum(-1), 1) - (listed.sum(-1) > 0)
    fewest = np.floor(np.minimum(audit.total(audit.relevant & ~listed, RISK), left / audit.reach(usual=True)))
    high = 1 - _share(fewest, audit.total(perhaps & listed, 1 - RISK, spare=spare))

    contradicted = _contradicted(audit)
    low = np.where(contradicted, plain_low, np.maximum(low, plain_low))
    value = np.maximum(np.where(contradicted, plain_value, value), low)
    return Recall(value, low, np.maximum(high, value), plain_low, contradicted)
