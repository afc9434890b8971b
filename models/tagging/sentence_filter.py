"""The TF-IDF logistic regression that decides which sentences reach the tagger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy

from models.tagging.interface import TaggerInput
from models.tagging.position import position_buckets
from models.text.terms import ID_BITS, TokenIds, find_columns, pair_terms, unit_length
from models.text.vocabulary import UNKNOWN, Shape, Vocabulary

FILTER = "filter.safetensors"
DEFAULTS_FILTER = "defaults-filter.safetensors"

# A term is one integer: two ids side by side, of which the first may instead name the kind of term.
_WORD, _SHAPES, _BEFORE, _AFTER, _EDGE = range((1 << ID_BITS) - 5, 1 << ID_BITS)
UNKNOWN_WORD_TERM = _WORD << ID_BITS | UNKNOWN
UNSEEN = np.iinfo(np.int64).max
"""The last term of every filter. It has no weight, and stands for all the terms that are not listed."""


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def with_hints(relevance: np.ndarray, sentences: Sequence[TaggerInput]) -> np.ndarray:
    """Raise each sentence's relevance to the confidence of its best pattern hit."""
    best = [max(hint.confidence for hint in sentence.hints) if sentence.hints else 0.0 for sentence in sentences]
    return np.maximum(relevance, best)


def find_terms(
    sentences: Sequence[TaggerInput], vocabulary: Vocabulary, common_words: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return every occurrence of a term, and the number of the sentence that it is in.

    The terms are words, pairs of words, runs of three shapes and the sentence's position. In a pair, a word whose id
    is above `common_words` stands as its shape: "between Xxx" is then one term, whoever the party is.
    """
    words, shapes, lengths = vocabulary.read(sentence.text for sentence in sentences)
    tokens = TokenIds(words, lengths)
    classes = np.where((words == UNKNOWN) | (words > common_words), shapes, words + len(Shape))
    shape_pairs = tokens.preceding(shapes, len(Shape)) << 4 | shapes
    positions = position_buckets(sentences)
    terms = (
        pair_terms(_WORD, words),
        pair_terms(tokens.preceding(classes, _EDGE), classes),
        pair_terms(_SHAPES, tokens.preceding(shape_pairs, 0xFF) << 4 | shapes),
        pair_terms(_BEFORE, positions[:, 0]),
        pair_terms(_AFTER, positions[:, 1]),
    )
    return np.concatenate(terms), np.concatenate([tokens.rows] * 3 + [np.arange(len(sentences))] * 2)


@dataclass(frozen=True)
class SentenceFilter:
    vocabulary: Vocabulary
    common_words: int
    terms: np.ndarray
    """Sorted. `idf` and `weights` run parallel to it."""
    idf: np.ndarray
    weights: np.ndarray
    bias: float
    threshold: float

    def tf_idf(self, terms: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each occurrence's column and value. A sentence's values have length 1."""
        columns = find_columns(self.terms, terms) % len(self.terms)
        return columns, unit_length(self.idf[columns], rows)

    def relevance(self, sentences: Sequence[TaggerInput]) -> np.ndarray:
        """The probability that each sentence holds an entity."""
        terms, rows = find_terms(sentences, self.vocabulary, self.common_words)
        columns, values = self.tf_idf(terms, rows)
        return with_hints(sigmoid(np.bincount(rows, values * self.weights[columns]) + self.bias), sentences)

    def to_bytes(self) -> bytes:
        fields = {name: np.asarray(value) for name, value in vars(self).items() if name != "vocabulary"}
        return safetensors.numpy.save(fields)

    @classmethod
    def from_bytes(cls, content: bytes, vocabulary: Vocabulary) -> "SentenceFilter":
        arrays = safetensors.numpy.load(content)
        fields: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return cls(vocabulary, **fields)
