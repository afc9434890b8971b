"""Narrows a pool of any size to the few sentences that a tagger has time to read."""

from collections.abc import Callable, Sequence

import numpy as np

from models.sampling.query import Pool, PoolSentence

Screen = Callable[[Sequence[PoolSentence]], np.ndarray]
"""Gives each sentence a row of scores."""


def shortlist(pool: Pool, screen: Screen, keep: int) -> list[PoolSentence]:
    """The `keep` best by each column, the first column's first. No two have the same words, and none is blank."""
    kept: list[PoolSentence] = []
    scores = np.zeros((0, 0))
    for chunk in pool:
        if fresh := [candidate for candidate in chunk if candidate.sentence.text.strip()]:
            scores = np.vstack([scores, screen(fresh)]) if kept else screen(fresh)
            kept += fresh
            rows = _best_rows(scores, np.array([candidate.fingerprint for candidate in kept]), keep)
            kept, scores = [kept[row] for row in rows], scores[rows]
    return kept


def _best_rows(scores: np.ndarray, fingerprints: np.ndarray, keep: int) -> list[int]:
    best: dict[int, int] = {}
    for column in scores.T:
        order = np.argsort(-column, kind="stable")
        firsts = np.sort(np.unique(fingerprints[order], return_index=True)[1])
        for row in order[firsts[:keep]].tolist():
            best.setdefault(fingerprints[row], row)
    return list(best.values())
