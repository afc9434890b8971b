"""A convolutional network that spots telling three-word phrases, in NumPy. `phrases_training` has its torch twin."""

from itertools import pairwise

import numpy as np

from models.clauses.features import Features

SURROUNDINGS_SCALE = 4
_CHUNK = 256
"""Sentences handled at a time, which bounds memory."""


def phrase_logits(networks: list[dict[str, np.ndarray]], features: Features) -> np.ndarray:
    """Score sentences by topics, as the mean of these networks."""
    found = _strongest(np.hstack([network["phrases.weight"] for network in networks]), features)
    surroundings = SURROUNDINGS_SCALE * features.surroundings()
    logits = []
    for network, strongest in zip(networks, np.hsplit(found, len(networks)), strict=True):
        phrases = (strongest + network["phrases.bias"]).clip(0)
        hidden = (np.hstack([phrases, surroundings]) @ network["hidden.weight"] + network["hidden.bias"]).clip(0)
        logits.append(np.hstack([phrases, hidden]) @ network["topics.weight"] + network["topics.bias"])
    return np.mean(logits, axis=0)


def _strongest(filters: np.ndarray, features: Features) -> np.ndarray:
    """Each filter's highest response in each sentence. An unknown word closes each, so none is empty."""
    words = features.words
    ends = np.cumsum(words.lengths)
    numbers = np.pad(np.insert(words.ids, ends, 0), 1)
    edges = np.append(0, ends + np.arange(1, len(ends) + 1))
    strongest = []
    for first in range(0, len(ends), _CHUNK):
        starts = edges[first : first + _CHUNK + 1]
        # A contract repeats its words, so each meets the filters once for each of the three places in a phrase.
        distinct, rows = np.unique(numbers[starts[0] : starts[-1] + 2], return_inverse=True)
        before, middle, after = features.embeddings.directions[distinct] @ filters.reshape(3, -1, filters.shape[1])
        for start, end in pairwise(starts - starts[0]):
            places = rows[start : end + 2]
            strongest.append((before[places[:-2]] + middle[places[1:-1]] + after[places[2:]]).max(axis=0))
    return np.array(strongest)
