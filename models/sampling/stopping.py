"""Whether more labelling still pays, judged from the end of a learning curve."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

Verdict = Literal["too early", "paying", "unclear", "stopped paying"]

WORTHWHILE_GAIN = 0.01
"""Twice the labels should buy at least this much F1."""
LEAST_POINTS = 3


class Trend(NamedTuple):
    verdict: Verdict
    gain: float | None = None
    """In F1, for twice the labels."""


def trend_of(curve: Sequence[tuple[int, float]]) -> Trend:
    """Fit F1 to the logarithm of the labels, over their last doubling. Of two points with as many, the later counts.

    The gain must be clear of the worthwhile one by its standard error, so that one lucky model decides nothing.
    """
    points = sorted((labels, f1) for labels, f1 in dict(curve).items() if labels > 0)
    earlier = sum(2 * labels <= points[-1][0] for labels, _ in points)
    if not earlier or len(points) < LEAST_POINTS:
        return Trend("too early")
    counts, scores = np.array(points[min(earlier - 1, len(points) - LEAST_POINTS) :]).T
    (gain, _), covariance = np.polyfit(np.log2(counts), scores, 1, cov=True)
    if abs(gain - WORTHWHILE_GAIN) <= np.sqrt(covariance[0, 0]):
        return Trend("unclear", float(gain))
    return Trend("paying" if gain > WORTHWHILE_GAIN else "stopped paying", float(gain))
