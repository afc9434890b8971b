"""Sentences as terms: the n-grams, vocabulary look-up and TF-IDF rows that all the linear models share.

A term is one integer. Each model brings its own token ids, since what it has stored depends on how it splits text.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

ID_BITS = 24
ABSENT = -1


@dataclass(frozen=True)
class TokenIds:
    """The tokens of some sentences, end to end."""

    ids: np.ndarray
    lengths: np.ndarray

    @cached_property
    def rows(self) -> np.ndarray:
        """The sentence that each token is in."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def preceding(self, values: np.ndarray, edge: int = 0) -> np.ndarray:
        """For each token, the value of the token before it, or `edge` at the start of a sentence."""
        shifted = np.roll(values, 1)
        shifted[(np.cumsum(self.lengths) - self.lengths)[self.lengths > 0]] = edge
        return shifted


def pair_terms(first: np.ndarray | int, second: np.ndarray) -> np.ndarray:
    """Make one term of two ids."""
    return first << ID_BITS | second


def find_columns(known: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Look terms up in a sorted vocabulary. One that is not there gets ABSENT."""
    if not len(known):
        return np.full(len(terms), ABSENT)
    columns = np.searchsorted(known, terms).clip(max=len(known) - 1)
    columns[known[columns] != terms] = ABSENT
    return columns


def unit_length(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Scale the values so that those of each row have length one."""
    return values / np.sqrt(np.bincount(rows, values * values))[rows]


def count_terms(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> "sparse.csr_array":
    """Count each column's occurrences in each row."""
    from scipy import sparse  # The sentence filter does without it, and it would slow every command's start.

    return sparse.csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape)


def unit_rows(matrix: "sparse.csr_array", values: np.ndarray) -> "sparse.csr_array":
    """Give the matrix's entries these values, scaled so that the product of two rows is their cosine."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    matrix.data = unit_length(values, rows).astype(np.float32)
    return matrix
