"""Sentences as sparse vectors of hashed terms.

A whole pool is read every round, so this works on arrays of characters: it needs no vocabulary and no Python loop over
words, unlike the sentence filter's reader.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from models.text.terms import TokenIds, unit_rows

WIDTH = 1 << 19
STEM = 5
"""Words that begin with the same five letters are one term, so "governs" finds "governed"."""

_SPACE, _LETTER, _DIGIT, _MARK = range(4)
_LAST_POINT = 0xFFFF
_MIXER = np.uint32(0x9E3779B1)


@cache
def _character_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each code point: its kind, its folded form, and whether it is a capital."""
    characters = np.arange(_LAST_POINT + 1, dtype=np.uint32).view("U1")
    tests = [np.strings.isspace(characters), np.strings.isalpha(characters), np.strings.isdigit(characters)]
    kinds = np.select(tests, [_SPACE, _LETTER, _DIGIT], _MARK).astype(np.uint8)
    folded = np.strings.lower(characters).astype("U1").view(np.uint32)
    return kinds, np.where(kinds == _DIGIT, ord("0"), folded).astype(np.uint32), np.strings.isupper(characters)


def _mixed(one: np.ndarray, other: np.ndarray | int) -> np.ndarray:
    mixed = (one ^ (one >> 15)) * _MIXER + other
    return (mixed ^ (mixed >> 13)) * _MIXER


class HashedTerms:
    """The tokens of some texts, from which to make each kind of term."""

    def __init__(self, texts: Sequence[str]) -> None:
        kind_of, folded, is_capital = _character_tables()
        joined = " ".join(["", *texts, " " * STEM]).encode("utf-32-le", "surrogatepass")
        points = np.frombuffer(joined, np.uint32).clip(max=_LAST_POINT).astype(np.uint16)
        kinds = kind_of[points]
        continues = (kinds == np.roll(kinds, 1)) & ((kinds != _MARK) | (points == np.roll(points, 1)))
        starts = np.flatnonzero(~continues & (kinds != _SPACE))
        self.bounds = np.searchsorted(starts, np.cumsum([1, *(len(text) + 1 for text in texts)]))
        self.stems = np.zeros(len(starts), np.uint32)
        inside = np.ones(len(starts), bool)
        for place in range(STEM):
            self.stems = self.stems * np.uint32(131) + folded[points[starts + place]] * inside
            inside &= continues[starts + place + 1]
        capital = is_capital[points[starts]]
        # Names stand as their shape, so that "between Xxx" is one term whoever the party is.
        self.classes = np.where(capital, np.uint32(1) + is_capital[points[starts + 1]], self.stems)
        self._before = TokenIds(self.stems, np.diff(self.bounds)).preceding

    def _matrix(self, *hashes: np.ndarray) -> sparse.csr_array:
        columns = (np.column_stack(hashes).ravel() // ((1 << 32) // WIDTH)).astype(np.int32)
        parts = (np.ones(len(columns), np.float32), columns, (self.bounds * len(hashes)).astype(np.int32))
        return sparse.csr_array(parts, shape=(len(self.bounds) - 1, WIDTH))

    def words(self) -> sparse.csr_array:
        """Each word's column here is also its column in `wording`."""
        return self._matrix(_mixed(self.stems, 0))

    def pairs(self) -> sparse.csr_array:
        """Neighbouring words: what two near-duplicates have in common."""
        return self._matrix(_mixed(self._before(self.stems), self.stems))

    def wording(self) -> sparse.csr_array:
        """Words, and runs of two and three classes: what tells a sentence's subject."""
        twos = _mixed(self._before(self.classes) + np.uint32(7), self.classes)
        return self._matrix(_mixed(self.stems, 0), twos, _mixed(self._before(twos), self.classes))


def distinct_terms(matrix: sparse.csr_array) -> sparse.csr_array:
    """Count each term once, in rows of length one."""
    matrix.sum_duplicates()
    return unit_rows(matrix, np.ones(matrix.nnz, np.float32))
