"""Agreement coefficients, each a function of counts that add up over sentences.

The counts lie along the last axis, so one call scores a thousand resamples. An undefined value is NaN.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ZERO = 1e-12


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > _ZERO, denominator, np.nan)


def _beyond_chance(observed: Floats, by_chance: Floats) -> Floats:
    return _ratio(observed - by_chance, 1 - by_chance)


def cohen_kappa(counts: Floats) -> Floats:
    """Cohen (1960). Counts: agreements, then how often one rater gave each tag, then the same for the other."""
    firsts, seconds = np.split(counts[..., 1:], 2, axis=-1)
    total = firsts.sum(-1)
    return _beyond_chance(_ratio(counts[..., 0], total), _ratio((firsts * seconds).sum(-1), total**2))


def alpha_counts(ratings: Sequence[int], categories: int) -> Floats:
    """One item's counts: its agreeing pairs of ratings, weighted, then the ratings in each category."""
    agreeing = sum(times * (times - 1) for times in Counter(ratings).values()) / (len(ratings) - 1)
    return np.array([agreeing, *np.bincount(ratings, minlength=categories)])


def krippendorff_alpha(counts: Floats) -> Floats:
    """Krippendorff's alpha for nominal ratings, from sums of `alpha_counts`."""
    given = counts[..., 1:]
    total = given.sum(-1)
    return _beyond_chance(_ratio(counts[..., 0], total), _ratio((given * (given - 1)).sum(-1), total * (total - 1)))


def fleiss_counts(ratings: Sequence[int], categories: int) -> Floats:
    """Every item weighs the same, however many people rated it."""
    return alpha_counts(ratings, categories) / len(ratings)


def fleiss_kappa(counts: Floats) -> Floats:
    """Fleiss (1971), from sums of `fleiss_counts`."""
    given = counts[..., 1:]
    items = given.sum(-1)
    return _beyond_chance(_ratio(counts[..., 0], items), _ratio((given**2).sum(-1), items**2))


def span_f1(counts: Floats) -> Floats:
    """Counts: matched pairs of spans, then all spans of both raters. It is the same whichever is taken as right."""
    return _ratio(2 * counts[..., 0], counts[..., 1])
