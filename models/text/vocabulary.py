"""Word ids and word shapes, shared by the sentence filter and the tagger."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np

from models.text.tokens import TOKEN

UNKNOWN = 0
MIN_GROUPS = 2
"""A word that only one group of documents uses may name a client, so no model stores it."""

_PLAIN_MARKS = str.maketrans("“”„‘’–—", '"""\'\'--')


class Shape(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    INITIAL = 3
    MIXED = 4
    NUMBER = 5
    MARK = 6


def shape_of(token: str) -> Shape:
    if token.isdigit():
        return Shape.NUMBER
    if not token[0].isalpha():
        return Shape.MARK
    if token.isupper():
        return Shape.UPPER if len(token) > 1 else Shape.INITIAL
    if token.istitle():
        return Shape.TITLE
    return Shape.LOWER if token.islower() else Shape.MIXED


def normal_form(token: str) -> str:
    """Fold case and quotes, and keep only the length of a number."""
    if token.isdigit():
        return "0" * min(len(token), 5)
    return "_" if token.startswith("_") else token.lower().translate(_PLAIN_MARKS)


def count_groups(grouped_texts: Iterable[tuple[str, str]]) -> Counter[str]:
    """For each word in these (group, text) pairs, the number of groups that use it."""
    tokens: dict[str, set[str]] = defaultdict(set)
    for group, text in grouped_texts:
        tokens[group].update(TOKEN.findall(text))
    return Counter(word for seen in tokens.values() for word in set(map(normal_form, seen)))


def shared_words(group_counts: Counter[str]) -> list[str]:
    """The words that a model may store, most widely used first."""
    shared = [word for word, groups in group_counts.items() if groups >= MIN_GROUPS]
    return sorted(shared, key=lambda word: (-group_counts[word], word))


class Vocabulary:
    """Ids start at 1 and survive `extended`, so weights can be carried over."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = tuple(dict.fromkeys(words))
        self.ids = ids = {word: number for number, word in enumerate(self.words, 1)}

        @lru_cache(maxsize=1 << 17)
        def code(token: str) -> int:
            return ids.get(normal_form(token), UNKNOWN) * len(Shape) + shape_of(token)

        self._code = code

    def __len__(self) -> int:
        """Counts the unknown word too."""
        return len(self.words) + 1

    def extended(self, words: Iterable[str]) -> "Vocabulary":
        return Vocabulary((*self.words, *words))

    def look_up(self, tokens: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return each token's word id and shape."""
        return np.divmod(np.fromiter(map(self._code, tokens), np.int64, len(tokens)), len(Shape))

    def read(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the word ids and shapes of all the texts end to end, and each text's number of tokens."""
        codes: list[int] = []
        ends = [0]
        for text in texts:
            codes += map(self._code, TOKEN.findall(text))
            ends.append(len(codes))
        words, shapes = np.divmod(np.array(codes, np.int64), len(Shape))
        return words, shapes, np.diff(ends)
