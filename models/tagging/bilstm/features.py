"""Turn sentences into the network's inputs. Training and prediction share every step."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from models.tagging.bilstm.lattice import tag_names
from models.tagging.interface import TaggerInput
from models.tagging.position import POSITIONS, position_buckets
from models.text.bio import touched_tokens
from models.text.spans import DEFAULT_LABELS, Span
from models.text.tokens import Token, tokenize
from models.text.vocabulary import Shape, Vocabulary

WORD_WIDTH = 14
"""The character encoder reads this much of a token."""
_ASCII = 128
_CATEGORIES = ("Lu", "Ll", "Nd", "Sc", "Pi", "Pf", "Pd")
CHARACTERS = _ASCII + len(_CATEGORIES) + 1

_HINT_TAGS = {tag: number for number, tag in enumerate(tag_names(DEFAULT_LABELS))}
_HINT_GRADES = (0, 0.35, 0.55, 0.75, 0.88)
_GAPS = 3
# Shape, the gap before the token, a pattern's hit and its confidence, and position from either end: one table.
_FLAG_STARTS = np.cumsum([0, len(Shape), _GAPS, len(_HINT_TAGS), len(_HINT_GRADES) + 1, POSITIONS, POSITIONS])
FLAGS = int(_FLAG_STARTS[-1])


class BilstmBatch(NamedTuple):
    """Padded, time first. Each distinct spelling is listed once, so the character encoder reads it once."""

    words: np.ndarray
    flags: np.ndarray
    spellings: np.ndarray
    characters: np.ndarray
    lengths: np.ndarray


@dataclass(frozen=True)
class Encoded:
    """Sentences end to end, one row a token."""

    tokens: list[list[Token]]
    lengths: np.ndarray
    words: np.ndarray
    flags: np.ndarray
    spellings: np.ndarray
    characters: np.ndarray

    def batch(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[BilstmBatch, np.ndarray]:
        """Pad these runs of tokens into a batch. Also return the row behind each of its cells."""
        rows = starts + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
        used, spellings = np.unique(self.spellings[rows], return_inverse=True)
        return BilstmBatch(self.words[rows], self.flags[rows], spellings, self.characters[used], lengths), rows


def encode(sentences: Sequence[TaggerInput], vocabulary: Vocabulary) -> Encoded:
    tokens = [tokenize(sentence.text) for sentence in sentences]
    lengths = np.array([len(each) for each in tokens], np.int64)
    flags = np.zeros((lengths.sum(), len(_FLAG_STARTS) - 1), np.int64)
    distinct: dict[str, int] = {}
    spellings: list[int] = []
    preceding: list[str] = []
    for sentence, its_tokens in zip(sentences, tokens, strict=True):
        text, padded = sentence.text, f" {sentence.text}"
        if sentence.hints:
            flags[len(spellings) : len(spellings) + len(its_tokens), 2:4] = _hint_flags(its_tokens, sentence.hints)
        spellings += [distinct.setdefault(text[start:end], len(distinct)) for start, end in its_tokens]
        preceding += [padded[start] for start, _ in its_tokens]

    spelling_rows = np.array(spellings, np.int64)
    words, shapes = vocabulary.look_up(list(distinct))
    gaps = np.array(preceding, "U1")
    flags[:, 0] = shapes[spelling_rows]
    flags[:, 1] = np.strings.isspace(gaps).astype(np.int64) + (gaps == "\n")
    flags[:, 4:] = np.repeat(position_buckets(sentences), lengths, axis=0)
    flags += _FLAG_STARTS[:-1]
    return Encoded(tokens, lengths, words[spelling_rows], flags, spelling_rows, _spell(list(distinct)))


def _hint_flags(tokens: list[Token], hints: Sequence[Span]) -> np.ndarray:
    flags = np.zeros((len(tokens), 2), np.int64)
    for hint in hints:
        rows = touched_tokens(tokens, hint)
        if rows and hint.label in DEFAULT_LABELS:
            flags[rows.start : rows.stop] = _HINT_TAGS[f"I-{hint.label}"], bisect_right(_HINT_GRADES, hint.confidence)
            flags[rows.start, 0] = _HINT_TAGS[f"B-{hint.label}"]
    return flags


def _spell(words: list[str]) -> np.ndarray:
    """ASCII stands for itself and anything else for its Unicode category. Zero pads."""
    points = np.array(words, f"U{WORD_WIDTH}").view(np.uint32).reshape(-1, WORD_WIDTH).astype(np.int64)
    foreign = points >= _ASCII
    points[foreign] = [_category_id(point) for point in points[foreign].tolist()]
    return points


@cache
def _category_id(point: int) -> int:
    category = unicodedata.category(chr(point))
    return _ASCII + (_CATEGORIES.index(category) if category in _CATEGORIES else len(_CATEGORIES))
