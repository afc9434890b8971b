"""A coefficient's confidence interval and trend, by resampling runs of whole sentences."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from models.agreement.coefficients import Floats

RESAMPLES = 1000
FEWEST_BLOCKS = 5
"""An interval needs this many blocks of sentences, and a trend needs them in each half."""
DIGITS = 4

Coefficient = Callable[[Floats], Floats]


@lru_cache(maxsize=64)
def _draws(blocks: int, seed: int) -> Floats:
    """How often each block is drawn in each resample."""
    return np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES).astype(float)


def _resampled(coefficient: Coefficient, table: Floats, seed: int = 0) -> Floats:
    return coefficient(_draws(len(table), seed) @ table)


def _interval(values: Floats) -> list[float] | None:
    defined = values[~np.isnan(values)]
    return np.percentile(defined, [2.5, 97.5]).round(DIGITS).tolist() if 2 * len(defined) > len(values) else None


def _trend(coefficient: Coefficient, table: Floats) -> dict[str, Any] | None:
    """The later half against the earlier. It is steady unless the interval of the change leaves out zero."""
    earlier, later = np.array_split(table, 2)
    if len(later) < FEWEST_BLOCKS:
        return None
    change = _interval(_resampled(coefficient, later, seed=1) - _resampled(coefficient, earlier))
    if change is None:
        return None
    before, after = (round(float(coefficient(half.sum(0))), DIGITS) for half in (earlier, later))
    direction = "rising" if change[0] > 0 else "falling" if change[1] < 0 else "steady"
    return {"earlier": before, "later": after, "direction": direction}


def estimate(coefficient: Coefficient, table: Floats, *, dated: bool) -> tuple[float | None, dict[str, Any]]:
    """`table` has a row of counts for each block of sentences, oldest first if they are `dated`."""
    table = table[table.any(axis=1)]
    value = float(coefficient(table.sum(0)))
    if np.isnan(value):
        return None, {"interval": None, "trend": None}
    return value, {
        "interval": _interval(_resampled(coefficient, table)) if len(table) >= FEWEST_BLOCKS else None,
        "trend": _trend(coefficient, table) if dated else None,
    }
