"""Stratified random draws whose probabilities stay known while the pool grows and the strata change.

Each sentence has a fixed random patience, exponentially distributed, and an exposure that only rises. It is drawn once
its exposure passes its patience, so it is in the sample with probability `1 - exp(-exposure)`. This is priority
sampling (Duffield, Lund and Thorup, 2007) with a memory.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NEAR = " near"
"""Nothing was found, but the filter takes the sentence for one that holds something."""
REST = " rest"
SHARES = {NEAR: 0.15, REST: 0.15}
MOST_MARKS = 4


def strata_of(found: Sequence[set[str]], near: Sequence[bool]) -> list[str]:
    """A sentence belongs to the rarest of the labels that were found in it."""
    frequency = Counter(label for labels in found for label in labels)
    return [
        min(labels, key=lambda label: (frequency[label], label)) if labels else NEAR if is_near else REST
        for labels, is_near in zip(found, near, strict=True)
    ]


def rates_of(strata: Sequence[str], marks: Sequence[int] | None = None) -> Floats:
    """How fast each sentence gains exposure. Every label gets a like part of the draws, however rare it is.

    `marks` are the numbers found in each. A sentence with several gives more evidence for one reading, and is favoured.
    """
    sizes = Counter(strata)
    rates = np.array([SHARES.get(stratum, 1) / sizes[stratum] for stratum in strata])
    found = np.array([stratum not in SHARES for stratum in strata], bool)
    if marks is not None:
        rates[found] *= np.clip(marks, 1, MOST_MARKS)[found]
    if found.any():
        rates[found] *= (1 - sum(SHARES.values())) / rates[found].sum()
    return rates


def expose(exposure: Floats, patience: Floats, rates: Floats, draws: int) -> Floats:
    """Raise the exposure just so far that `draws` more sentences are drawn. Newcomers catch up first."""
    waits = np.sort((patience / rates)[exposure <= patience])
    if len(waits) <= draws:
        return np.full_like(exposure, np.inf)
    return np.maximum(exposure, rates * (waits[draws - 1] + waits[draws]) / 2)


def probability_of(exposure: Floats) -> Floats:
    return -np.expm1(-exposure)
