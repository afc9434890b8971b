"""Fills a batch one sentence at a time, each making those that would teach the same worth less."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models.sampling.query import PoolSentence, cost_of
from models.sampling.terms import HashedTerms, distinct_terms

NEAR_DUPLICATE = 0.8
"""The cosine of two sentences' word pairs, from which the second is asked only when nothing else is left."""
COST_POWER = 0.5
"""Below 1, since a long sentence also holds more to learn from."""
SAME_DOCUMENT = 0.7
LABEL_PATIENCE = 20
"""After this many sentences for one label in a batch, the next is worth half as much."""

_LAST_RESORT = 1e-9
_ASKED_CHUNK = 1000


class QueryBatch:
    def __init__(self, candidates: Sequence[PoolSentence], gains: np.ndarray, asked: Sequence[str]) -> None:
        """`gains` says what each sentence would teach about each label."""
        texts = [candidate.sentence.text for candidate in candidates]
        self._gains = gains
        self._pairs = distinct_terms(HashedTerms(texts).pairs())
        self._by_pair = self._pairs.T.tocsr()
        self._documents = np.array([candidate.document for candidate in candidates])
        self._discounts = np.array([cost_of(text) for text in texts]) ** -COST_POWER
        self._taken_for = np.zeros(gains.shape[1])
        self._likeness = np.zeros(len(texts))
        self._free = np.ones(len(texts), bool)
        for first in range(0, len(asked), _ASKED_CHUNK):
            self._notice(distinct_terms(HashedTerms(asked[first : first + _ASKED_CHUNK]).pairs()))

    def leaders(self, turns: Sequence[int | None]) -> np.ndarray:
        """Return the rows in roughly the order in which `take_best` would take them for these labels in turn."""
        by_turn = [self._gains.sum(axis=1) if label is None else self._gains[:, label] for label in turns]
        ranks = np.argsort(np.argsort(-np.array(by_turn) * self._discounts, kind="stable"))
        shares = np.array([turns.count(label) for label in turns])[:, None]
        first = (ranks / shares).min(axis=0)
        return np.argsort(np.where(self._likeness < NEAR_DUPLICATE, first, np.inf), kind="stable")

    def revise(self, gains: np.ndarray) -> None:
        """Replace the gains with better estimates."""
        self._gains = gains

    def _notice(self, pairs: sparse.csr_array) -> None:
        self._likeness = np.maximum(self._likeness, (pairs @ self._by_pair).toarray().max(axis=0))

    def _take(self, row: int) -> None:
        self._free[row] = False
        self._discounts[self._documents == self._documents[row]] *= SAME_DOCUMENT
        self._notice(self._pairs[[row]])

    def take_best(self, label: int | None = None) -> tuple[int, int]:
        """Return a row that is still free, and the label that it was taken for. Only `label` counts, if it is given."""
        weights = 1 / (1 + self._taken_for / LABEL_PATIENCE) if label is None else np.eye(len(self._taken_for))[label]
        novelty = np.where(self._likeness < NEAR_DUPLICATE, 1 - self._likeness**2, 0)
        worth = (self._gains @ weights + _LAST_RESORT) * self._discounts
        if novelty[self._free].any():
            worth = np.where(novelty > 0, worth * novelty, -1)
        row = int(np.where(self._free, worth, -2).argmax())
        column = int(((self._gains[row] + _LAST_RESORT) * weights).argmax())
        self._taken_for[column] += 1
        self._take(row)
        return row, column

    def take_first(self, wanted: np.ndarray) -> int | None:
        """Take the first of these rows that is free and unlike all that were asked, whatever it is worth."""
        rows = np.flatnonzero(wanted & self._free & (self._likeness < NEAR_DUPLICATE))
        if not len(rows):
            return None
        self._take(rows[0])
        return int(rows[0])
