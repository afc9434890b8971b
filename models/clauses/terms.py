"""A sentence's words and word pairs, as numbers and as TF-IDF weights."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
import safetensors.numpy
from scipy import sparse

_WORD = re.compile(r"[^\W\d_]+|\d+|[$€£₹%]")
_DIGITS = re.compile(r"\d[\d.,]*")
_MANY_GROUPS = 100
_PAIR_WEIGHT = 0.6
_PAIR = 1 << 24
"""A pair's key is its first word's number times this, plus its second word's."""


def words_of(sentence: str) -> list[str]:
    return _WORD.findall(_DIGITS.sub("0", sentence.lower()))


@dataclass(frozen=True)
class Words:
    """Sentences as one run of word numbers, in which 0 is any unknown word."""

    numbers: np.ndarray
    lengths: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The sentence and the key of each pair of known neighbours."""
        rows, first, second = self.rows, self.numbers[:-1], self.numbers[1:]
        kept = (rows[:-1] == rows[1:]) & (first > 0) & (second > 0)
        return rows[1:][kept], (first * _PAIR + second)[kept]


class Terms:
    """Columns are the unknown word, the words and then the pairs."""

    def __init__(self, words: Sequence[str], pairs: np.ndarray, rarity: np.ndarray) -> None:
        self.words, self.pairs, self.rarity = list(words), pairs, rarity.astype(np.float32)
        self._numbers = {word: number for number, word in enumerate(words, 1)}

    def __len__(self) -> int:
        return 1 + len(self.words) + len(self.pairs)

    @classmethod
    def learn(cls, texts: Iterable[tuple[str, Sequence[str]]], public: Iterable[str] = ()) -> "Terms":
        """From groups and their sentences. A term of one group alone could be a secret, unless it is `public`."""
        groups: dict[str, list[str]] = defaultdict(list)
        for group, sentences in texts:
            groups[group] += sentences
        counts = Counter(word for sentences in groups.values() for word in set(words_of("\n".join(sentences))))
        words = sorted({*public, *(word for word, count in counts.items() if count > 1)})
        none = np.zeros(0, np.int64)
        read = list(map(cls(words, none, none).read, groups.values()))
        keys, seen = np.unique(np.concatenate([none, *(np.unique(one.pairs()[1]) for one in read)]), return_counts=True)
        terms = cls(words, keys[seen > (2 if len(groups) > _MANY_GROUPS else 1)], none)
        held = sum((np.bincount(terms.counts(one).indices, minlength=len(terms)) for one in read), np.zeros(len(terms)))
        rarity = 1 + np.log((1 + sum(map(len, groups.values()))) / (1 + held))
        rarity[1 + len(words) :] *= _PAIR_WEIGHT
        return cls(words, terms.pairs, rarity.astype(np.float16))

    def read(self, sentences: Sequence[str]) -> Words:
        split = list(map(words_of, sentences))
        numbers = np.fromiter(map(self._numbers.get, chain.from_iterable(split), repeat(0)), np.int64)
        return Words(numbers, np.fromiter(map(len, split), np.int64))

    def counts(self, words: Words) -> sparse.csr_array:
        rows, keys = words.pairs()
        places = np.searchsorted(self.pairs, keys)
        found = np.append(self.pairs, -1)[places] == keys
        known = words.numbers > 0
        rows = np.concatenate([words.rows[known], rows[found]]).astype(np.int32)
        columns = np.concatenate([words.numbers[known], 1 + len(self.words) + places[found]]).astype(np.int32)
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(words.lengths), len(self)))

    def weigh(self, words: Words) -> sparse.csr_array:
        """TF-IDF rows of length one."""
        return self._weighted(self.counts(words))

    def word_weights(self, words: Words) -> sparse.csr_array:
        """The same without the pairs' columns."""
        known = words.numbers > 0
        places = words.rows[known].astype(np.int32), words.numbers[known].astype(np.int32)
        shape = len(words.lengths), 1 + len(self.words)
        return self._weighted(sparse.csr_array((np.ones(known.sum(), np.float32), places), shape))

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.data = (1 + np.log(counts.data)) * self.rarity[counts.indices]
        counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
        return counts

    def without_pairs(self) -> "Terms":
        return Terms(self.words, self.pairs[:0], self.rarity[: 1 + len(self.words)])

    def matrix(self, sentences: Sequence[str]) -> sparse.csr_array:
        return self.weigh(self.read(sentences))

    def files(self, name: str) -> dict[str, bytes]:
        arrays = {"pairs": self.pairs, "rarity": self.rarity.astype(np.float16)}
        return {f"{name}.json": json.dumps(self.words).encode(), f"{name}.safetensors": safetensors.numpy.save(arrays)}

    @classmethod
    def load(cls, files: dict[str, bytes], name: str) -> "Terms":
        return cls(json.loads(files[f"{name}.json"]), **safetensors.numpy.load(files[f"{name}.safetensors"]))
