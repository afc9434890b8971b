"""Which sentences an audit should draw. A topic's sentences are ranked by score, and the first `cut` are found."""

import numpy as np
from numpy.typing import NDArray

from models.estimation.drawing import Floats

Ranks = NDArray[np.intp]

ABOVE = 0.15
EVEN_SHARE = 0.05


def ranks_of(scores: NDArray[np.floating], found: NDArray[np.bool_]) -> Ranks:
    """Each sentence's place, from 0: those that were found come first, and then the rest by falling score."""
    order = np.argsort(-scores, kind="stable")
    order = np.concatenate([order[found[order]], order[~found[order]]])
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order))
    return ranks


def rates_by_rank(size: int, cut: int) -> Floats:
    """Give each rank its share of the draws.

    Most draws fall just under the cut-off, where misses are likeliest. No sentence is out of reach.
    """
    depth = np.arange(1, size + 1) / max(cut, 1)
    shape = np.where(depth <= 1, ABOVE * depth**-0.4, depth**-2.0)
    return (1 - EVEN_SHARE) * shape / shape.sum() + EVEN_SHARE / max(size, 1)
