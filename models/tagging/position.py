"""Where a sentence stands in its document: preambles open it and signature blocks close it."""

from collections.abc import Sequence

import numpy as np

from models.tagging.interface import TaggerInput

_EDGES = np.array([1, 150, 400, 800, 1500, 3000, 6000, 15000])
POSITIONS = len(_EDGES) + 2
"""The number of buckets. Bucket 0 means that the position is not known."""


def position_buckets(sentences: Sequence[TaggerInput]) -> np.ndarray:
    """One row a sentence: the bucket of the characters before it and of those after it."""
    places = np.array([(s.offset, s.document_length - s.offset - len(s.text), s.document_length) for s in sentences])
    places = places.reshape(-1, 3)
    return (np.searchsorted(_EDGES, places[:, :2], side="right") + 1) * (places[:, 2:] > 0)
