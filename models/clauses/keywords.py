"""How much of a topic's wording a sentence covers, word by word, where a word of like meaning counts in part.

A sum of word vectors is ruled by the words that all contracts use. This asks for each rare word by itself.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.clauses.compact import pack, unpack
from models.clauses.embeddings import StaticEmbeddings, unit
from models.clauses.features import Features
from models.clauses.terms import TermVocabulary, words_of

_WORDS, _WEIGHTS = "quick-keywords.json", "quick-keywords.safetensors"
_UNRELATED, _SAME = 0.45, 0.85
"""The cosines between which two words count as partly alike."""
_COMMONEST, _RAREST = 2.0, 7.5
_USUAL_TOTAL = 160
"""Of the weights of a one-line definition. A longer one is covered by a smaller share of its words."""


@dataclass(frozen=True)
class Keywords:
    words: list[str]
    weights: np.ndarray
    """Words by topics."""

    @classmethod
    def of(cls, wordings: Sequence[str], embeddings: StaticEmbeddings) -> "Keywords":
        """Weigh the words of each topic's wording by their rarity. One that has no vector is as rare as can be."""
        bags = [set(words_of(wording)) for wording in wordings]
        words = sorted(set().union(*bags))
        numbers = embeddings.terms.numbers(words)
        rarity = np.where(numbers, embeddings.terms.rarity[numbers], _RAREST).clip(_COMMONEST, _RAREST) - _COMMONEST
        held = np.array([[word in bag for word in words] for bag in bags], bool).T
        weights = held * rarity[:, None] ** 2
        return cls(words, (weights / np.sqrt(_USUAL_TOTAL * weights.sum(axis=0).clip(1))).astype(np.float32))

    def coverage(self, features: Features) -> np.ndarray:
        """Sentences by topics, from 0 to about 1."""
        read, embeddings = features.words, features.embeddings
        numbers = embeddings.terms.numbers(self.words)
        distinct, columns = np.unique(read.ids, return_inverse=True)
        held = sparse.csr_array((np.ones(len(columns), bool), (read.rows, columns)), (len(read.lengths), len(distinct)))
        cosines = unit(embeddings.directions[distinct]) @ unit(embeddings.directions[numbers]).T
        met = held @ ((cosines - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1) ** 2
        if not numbers.all():
            spelt = TermVocabulary(self.words, np.zeros(0), np.zeros(0)).read(features.document.texts)
            met[spelt.rows[spelt.ids > 0], spelt.ids[spelt.ids > 0] - 1] = 1
        return met.clip(max=1) @ self.weights

    def files(self) -> dict[str, bytes]:
        return {_WORDS: json.dumps(self.words).encode(), _WEIGHTS: pack({"weights": self.weights})}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> "Keywords":
        """A model of 0.1.0 has none."""
        if _WORDS not in files:
            return cls([], np.zeros((0, 1)))
        return cls(json.loads(files[_WORDS]), **unpack(files[_WEIGHTS]))
