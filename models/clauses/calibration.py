"""From a passage's score to the probability that its contract has the topic.

A contract has more chances than one sentence, so the logit of its best passage is raised by an offset for each topic.
The other passages' scores add next to nothing to that.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from models.clauses.interface import LIKELY
from models.tagging.logistic import fit_correction

USUAL_OFFSET = 0.8
"""For a model that has not been calibrated on fully labelled contracts."""
_TOPIC_SHARE = 0.4


def probability_of(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The probability that a contract has the topic, if its best passage has this score."""
    return expit(logit(scores.astype(float)) + offsets)


def likely_scores(offsets: np.ndarray) -> np.ndarray:
    """The score at which each topic's passages become likely."""
    return expit(logit(LIKELY) - offsets)


def fit_offsets(logits: Sequence[np.ndarray], relevant: Sequence[np.ndarray]) -> np.ndarray:
    """Fit each topic's offset on the out-of-fold logits of some contracts, each sentences by topics."""
    best = np.array([rows.max(axis=0) for rows in logits])
    present = np.array([rows.any(axis=0) for rows in relevant]).ravel()
    inputs = np.column_stack([np.ones(best.shape[1]), _TOPIC_SHARE * np.eye(best.shape[1])])
    rows = np.tile(inputs, (len(best), 1))
    weights = fit_correction(rows, present, np.ones(best.size), offsets=best.ravel() + USUAL_OFFSET, penalty=1)
    return USUAL_OFFSET + inputs @ weights


def new_topic_offset(relevant: int) -> float:
    """The offset of a topic that has learnt from this many relevant sentences. From few, it misses other wordings."""
    return 0.5 + 18 / (5 + max(5, relevant))


def fit_intercept(logits: np.ndarray, relevant: np.ndarray) -> float:
    """Fit the shift that calibrates a new topic, on the out-of-fold logits of its answered sentences.

    The prior raises the logits, because training takes every unread sentence for irrelevant and some are not. The
    questions lie too near the boundary to give a slope as well.
    """
    if not len(logits):
        return 0.0
    prior, ones = len(logits) / (len(logits) + 5), np.ones(len(logits))
    return prior + float(fit_correction(ones[:, None], relevant, ones, offsets=logits + prior, penalty=0.7)[0])
