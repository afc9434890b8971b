"""A token's sparse features: its word, affixes and shape, and those of its neighbours."""

import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from models.text.tokens import Token
from models.text.vocabulary import MIN_GROUPS, normal_form

OWN = 5
"""The first columns of `token_terms` describe the token itself."""

_WORD, _PREFIX, _SUFFIX, _ENDING, _SHAPE = range(OWN)
_TEMPLATES = (
    *([(0, attribute)] for attribute in range(OWN)),
    [(-1, _SHAPE)],
    [(1, _SHAPE)],
    [(-1, _SHAPE), (0, _SHAPE), (1, _SHAPE)],
    *([(step, _WORD)] for step in (-2, -1, 1, 2)),
    [(-1, _WORD), (0, _WORD)],
    [(0, _WORD), (1, _WORD)],
)
"""Each term joins some attributes, each of the token so many steps away."""
_HOLDS_A_WORD = np.array([any(attribute == _WORD for _, attribute in template) for template in _TEMPLATES])
_RUN = re.compile(r"(.)\1{2,}")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=1 << 17)
def _attributes(token: str) -> tuple[int, ...]:
    word = normal_form(token)
    letters = "".join("X" if letter.isupper() else "x" for letter in token) if token[0].isalpha() else word
    shape = word if token.isdigit() else _RUN.sub(r"\1\1", letters)
    parts = (word, token[:3].lower(), token[-3:].lower(), token[-2:].lower(), shape)
    return tuple(crc32(part.encode(errors="replace")) for part in parts)


def token_terms(texts: Sequence[str], tokens: Sequence[Sequence[Token]]) -> np.ndarray:
    """Return a row of hashed terms for each token, text after text."""
    listed = [_attributes(text[start:end]) for text, own in zip(texts, tokens, strict=True) for start, end in own]
    attributes = np.array(listed, np.uint64).reshape(-1, OWN)
    owners = np.repeat(np.arange(len(texts)), [len(own) for own in tokens])
    rows = np.arange(len(owners))
    terms = np.empty((len(rows), len(_TEMPLATES)), np.uint64)
    for column, template in enumerate(_TEMPLATES):
        term = np.full(len(rows), column + 1, np.uint64)
        for step, attribute in template:
            there = (rows + step).clip(0, len(rows) - 1)
            inside = (there == rows + step) & (owners[there] == owners)
            term = term * _MIXER + attributes[there, attribute] * inside
        terms[:, column] = term
    return terms


class TermTable:
    """Numbers the terms that a model has weights for, from 1. Those of the token itself come first."""

    def __init__(self, terms: np.ndarray, own: int) -> None:
        self.terms = terms
        self.own = own
        self._order = np.argsort(terms)
        self._sorted = terms[self._order]

    @classmethod
    def of(cls, terms: np.ndarray, groups: np.ndarray) -> "TermTable":
        """List the terms of some tokens, each in one of `groups`. A word of only one group may name a client."""
        kept = []
        for column, holds_a_word in zip(terms.T, _HOLDS_A_WORD, strict=True):
            distinct, numbers = np.unique(column, return_inverse=True)
            holders = np.bincount(np.unique(numbers * (groups.max() + 1) + groups) // (groups.max() + 1))
            kept.append(distinct[holders >= MIN_GROUPS] if holds_a_word else distinct)
        return cls(np.concatenate(kept), sum(map(len, kept[:OWN])))

    def numbers(self, terms: np.ndarray) -> np.ndarray:
        """Return each term's number, or 0 for one that is not listed."""
        places = np.searchsorted(self._sorted, terms).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == terms, self._order[places] + 1, 0)
