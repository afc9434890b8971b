"""Joining neighbouring sentences into passages."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from models.clauses.calibration import probability_of
from models.clauses.interface import ClauseDocument, Passage
from models.clauses.layout import Layout

LOWEST_LISTED = 0.001
_ALIKE = 1.0
"""In logits. One item that stands out from its list is a passage of its own."""


def find_passages(
    document: ClauseDocument, topics: Sequence[str], scores: np.ndarray, cutoffs: np.ndarray, offsets: np.ndarray
) -> list[Passage]:
    """Join the parts of each statement into one passage, and list the passages best first.

    No passage holds sentences from both sides of its topic's cut-off, and its score is their highest.
    """
    if not len(scores):
        return []
    relevant = scores >= cutoffs
    listed = relevant | (scores >= LOWEST_LISTED)
    alike = np.abs(np.diff(logit(scores.astype(float).clip(1e-9, 1 - 1e-9)), axis=0)) < _ALIKE
    linked = Layout.of(document).runs_on[:-1, None] & alike
    linked &= listed[:-1] & listed[1:] & (relevant[:-1] == relevant[1:])
    probabilities = probability_of(scores, offsets)
    columns, firsts = np.nonzero((listed & ~np.pad(linked, ((1, 0), (0, 0)))).T)
    lasts = np.nonzero((listed & ~np.pad(linked, ((0, 1), (0, 0)))).T)[1]
    found = [
        Passage(
            topics[column],
            range(first, last + 1),
            document.sentences[first][0],
            document.sentences[last][1],
            float(scores[first : last + 1, column].max()),
            bool(relevant[first, column]),
            float(probabilities[first : last + 1, column].max()),
        )
        for column, first, last in zip(columns.tolist(), firsts.tolist(), lasts.tolist(), strict=True)
    ]
    return sorted(found, key=lambda passage: -passage.score)
