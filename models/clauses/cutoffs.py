"""From the scores of relevant sentences to the cut-off that each recall needs."""

import numpy as np

RECALLS = np.linspace(0, 1, 201)
_BORROWED = 10
"""How many sentences' worth each topic borrows from all topics, which steadies the rare ones."""
_LOWEST_SHARE = 0.5
"""Of the cut-off of all topics together. Below it, a hard topic would mark half of every contract."""


def curve(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each of RECALLS, the score that this share of the weight reaches."""
    order = np.argsort(-scores)
    return np.interp(RECALLS, np.cumsum(weights[order]) / (weights.sum() + weights.max()), scores[order])


def held_out_curves(scores: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """Work out each topic's cut-off at each recall.

    Topics by recalls. Both arguments are sentences by topics, and the model has not seen the relevant ones.

    What the hardest topics fall short by, the others make up, so that the recall holds for all topics together.
    """
    pooled, topics = scores[relevant], np.nonzero(relevant)[1]
    own = np.array([curve(pooled, (topics == topic) + _BORROWED / len(pooled)) for topic in range(scores.shape[1])])
    floored = np.maximum(own, _LOWEST_SHARE * curve(pooled, np.ones(len(pooled))))
    reached = np.minimum(RECALLS, (pooled[:, None] >= floored[topics]).mean(axis=0))
    return floored[:, np.searchsorted(reached, RECALLS).clip(max=len(RECALLS) - 1)]
