"""Joining neighbouring sentences into passages."""

import numpy as np


def join_sentences(relevant: np.ndarray) -> list[range]:
    """The runs of true values in one topic's column."""
    edges = np.flatnonzero(np.diff(relevant.astype(np.int8), prepend=0, append=0)).tolist()
    return list(map(range, edges[::2], edges[1::2]))
