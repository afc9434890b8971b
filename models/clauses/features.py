"""What the small models read of a sentence: its words, its meaning, its heading and its neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from models.clauses.embeddings import StaticEmbeddings
from models.clauses.interface import ClauseDocument
from models.clauses.layout import Layout
from models.clauses.terms import TermVocabulary
from models.text.terms import TokenIds

_HEADING, _NEIGHBOURS, _MEANING = 0.3, 0.2, 0.5
"""Weights beside the sentence's own terms, which have length one."""
_FRAGMENT = 8
"""In words."""


@dataclass(frozen=True)
class Features:
    document: ClauseDocument
    terms: TermVocabulary
    embeddings: StaticEmbeddings

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.document)

    @cached_property
    def words(self) -> TokenIds:
        """Numbered as the word vectors are."""
        return self.embeddings.terms.read(self.document.texts)

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.embeddings.of(self.words)

    def surroundings(self) -> np.ndarray:
        """The meaning of the sentence, of its heading, and of the sentences before and after it."""
        vectors = self.vectors
        return np.hstack([vectors, self._headings() @ vectors, shifted(vectors, -1) / 2, shifted(vectors, 1) / 2])

    def shapes(self) -> np.ndarray:
        """Whether a sentence is a fragment, how long it is, and whether it is a heading."""
        lengths = self.words.lengths
        columns = [lengths < _FRAGMENT, np.log1p(lengths).clip(max=4.5) - 3, self.layout.is_heading]
        return np.column_stack(columns).astype(np.float32)

    def wide(self) -> sparse.csr_array:
        """The input of a linear model."""
        read, size = self.terms.read(self.document.texts), len(self.vectors)
        single = self.terms.word_weights(read)
        near = sparse.diags_array([0.5, 1, 1, 0.5], offsets=[-2, -1, 1, 2], shape=(size + 2, size + 2), format="csr")
        blocks = [
            self.terms.weigh(read),
            _HEADING * self._headings() @ single,
            _NEIGHBOURS * near[:size, :size] @ single,
            sparse.csr_array(_MEANING * self.vectors),
        ]
        return sparse.hstack(blocks, format="csr", dtype=np.float32)

    def _headings(self) -> sparse.csr_array:
        heading = self.layout.heading
        places = np.arange(len(heading), dtype=np.int32), heading.clip(0).astype(np.int32)
        return sparse.csr_array(((heading >= 0).astype(np.float32), places), (len(heading), len(heading)))


def shifted(rows: np.ndarray, by: int, fill: float = 0) -> np.ndarray:
    """Shift the rows, so that row i of the result is row i + by, or `fill` beyond the ends."""
    padded = np.pad(rows, [(abs(by), abs(by))] + [(0, 0)] * (rows.ndim - 1), constant_values=fill)
    return padded[abs(by) + by :][: len(rows)]
