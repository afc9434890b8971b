"""A sentence's words and word pairs, as numbers and as TF-IDF weights."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

import numpy as np
import safetensors.numpy
from scipy import sparse

from models.text.terms import ABSENT, TokenIds, count_terms, find_columns, pair_terms, unit_rows

_WORD = re.compile(r"[^\W\d_]+|\d+|[$€£₹%]")
_DIGITS = re.compile(r"\d[\d.,]*")
_MANY_GROUPS = 100
_PAIR_WEIGHT = 0.6


def words_of(sentence: str) -> list[str]:
    """Split a sentence into lower-case words, with every number as 0."""
    return _WORD.findall(_DIGITS.sub("0", sentence.lower()))


def _pairs(words: TokenIds) -> tuple[np.ndarray, np.ndarray]:
    """The sentence and the term of each pair of known neighbours."""
    before = words.preceding(words.ids)
    kept = (before > 0) & (words.ids > 0)
    return words.rows[kept], pair_terms(before, words.ids)[kept]


class TermVocabulary:
    """A vocabulary of words and word pairs. Columns are the unknown word, the words and then the pairs."""

    def __init__(self, words: Sequence[str], pairs: np.ndarray, rarity: np.ndarray) -> None:
        self.words, self.pairs, self.rarity = list(words), pairs, rarity.astype(np.float32)
        self._numbers = {word: number for number, word in enumerate(words, 1)}

    def __len__(self) -> int:
        return 1 + len(self.words) + len(self.pairs)

    @classmethod
    def learn(cls, texts: Iterable[tuple[str, Sequence[str]]], public: Iterable[str] = ()) -> "TermVocabulary":
        """From groups and their sentences. A term of one group alone could be a secret, unless it is `public`."""
        groups: dict[str, list[str]] = defaultdict(list)
        for group, sentences in texts:
            groups[group] += sentences
        counts = Counter(word for sentences in groups.values() for word in set(words_of("\n".join(sentences))))
        words = sorted({*public, *(word for word, count in counts.items() if count > 1)})
        none = np.zeros(0, np.int64)
        read = list(map(cls(words, none, none).read, groups.values()))
        keys, seen = np.unique(np.concatenate([none, *(np.unique(_pairs(one)[1]) for one in read)]), return_counts=True)
        terms = cls(words, keys[seen > (2 if len(groups) > _MANY_GROUPS else 1)], none)
        held = sum((np.bincount(terms.counts(one).indices, minlength=len(terms)) for one in read), np.zeros(len(terms)))
        rarity = 1 + np.log((1 + sum(map(len, groups.values()))) / (1 + held))
        rarity[1 + len(words) :] *= _PAIR_WEIGHT
        return cls(words, terms.pairs, rarity.astype(np.float16))

    def numbers(self, words: Iterable[str]) -> np.ndarray:
        """Look words up. An unknown one is 0."""
        return np.fromiter(map(self._numbers.get, words, repeat(0)), np.int64)

    def read(self, sentences: Sequence[str]) -> TokenIds:
        split = list(map(words_of, sentences))
        return TokenIds(self.numbers(chain.from_iterable(split)), np.fromiter(map(len, split), np.int64))

    def counts(self, words: TokenIds) -> sparse.csr_array:
        """Count each sentence's known words and pairs."""
        rows, pairs = _pairs(words)
        places = find_columns(self.pairs, pairs)
        found = places != ABSENT
        known = words.ids > 0
        rows = np.concatenate([words.rows[known], rows[found]])
        columns = np.concatenate([words.ids[known], 1 + len(self.words) + places[found]])
        return count_terms(rows, columns, (len(words.lengths), len(self)))

    def weigh(self, words: TokenIds) -> sparse.csr_array:
        """TF-IDF rows of length one."""
        return self._weighted(self.counts(words))

    def word_weights(self, words: TokenIds) -> sparse.csr_array:
        """The same without the pairs' columns."""
        known = words.ids > 0
        shape = len(words.lengths), 1 + len(self.words)
        return self._weighted(count_terms(words.rows[known], words.ids[known], shape))

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(counts, (1 + np.log(counts.data)) * self.rarity[counts.indices])

    def without_pairs(self) -> "TermVocabulary":
        return TermVocabulary(self.words, self.pairs[:0], self.rarity[: 1 + len(self.words)])

    def matrix(self, sentences: Sequence[str]) -> sparse.csr_array:
        return self.weigh(self.read(sentences))

    def files(self, name: str) -> dict[str, bytes]:
        arrays = {"pairs": self.pairs, "rarity": self.rarity.astype(np.float16)}
        return {f"{name}.json": json.dumps(self.words).encode(), f"{name}.safetensors": safetensors.numpy.save(arrays)}

    @classmethod
    def load(cls, files: dict[str, bytes], name: str) -> "TermVocabulary":
        return cls(json.loads(files[f"{name}.json"]), **safetensors.numpy.load(files[f"{name}.safetensors"]))
