"""Features of each token and its surroundings, for a linear model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from models.tagging.interface import TaggerInput
from models.tagging.position import position_buckets
from models.text.bio import spans_to_bio
from models.text.tokens import Token

_REPEATS = re.compile(r"(.)\1+")
NEAR = 2
FAR = 6


@lru_cache(maxsize=100_000)
def _shape(word: str) -> str:
    if word.isdigit():
        return f"d{min(len(word), 5)}"
    return _REPEATS.sub(r"\1\1", "".join("X" if c.isupper() else "x" if c.islower() else c for c in word))


def _features(sentence: TaggerInput, tokens: Sequence[Token], place: str) -> Iterator[list[str]]:
    edge = ["<>"] * FAR
    written = [sentence.text[start:end] for start, end in tokens]
    words, shapes = [*edge, *map(str.lower, written), *edge], [*edge, *map(_shape, written), *edge]
    hints = [*edge, *spans_to_bio(tokens, sentence.hints), *edge]
    sure = [*edge, *spans_to_bio(tokens, [hint for hint in sentence.hints if hint.confidence >= 0.5]), *edge]
    for at in range(FAR, FAR + len(tokens)):
        near = range(-NEAR, NEAR + 1)
        yield [
            "bias",
            f"place {place} {hints[at]} {shapes[at]}",
            f"hint {hints[at]} {sure[at]}",
            f"hints {hints[at - 1]} {hints[at]} {hints[at + 1]}",
            f"hinted {hints[at]} {words[at]}",
            f"shapes {shapes[at - 1]} {shapes[at]} {shapes[at + 1]}",
            f"ends {words[at - 1]} {words[at]}",
            f"starts {words[at]} {words[at + 1]}",
            f"follows {words[at - 2]} {words[at - 1]}",
            *(f"word {step} {words[at + step]}" for step in near),
            *(f"shape {step} {shapes[at + step]}" for step in near),
            *(f"before {word}" for word in words[at - FAR : at - NEAR]),
            *(f"after {word}" for word in words[at + NEAR + 1 : at + FAR + 1]),
        ]


def feature_rows(sentences: Sequence[TaggerInput], tokens: Sequence[Sequence[Token]]) -> tuple[np.ndarray, int]:
    """One row of feature numbers for each token, and how many features there are."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    blocks = [
        np.array([[numbers[name] for name in row] for row in _features(sentence, own, str(place))], np.int32)
        for sentence, own, place in zip(sentences, tokens, position_buckets(sentences).tolist(), strict=True)
    ]
    return np.concatenate(blocks), len(numbers)


def indicator(rows: np.ndarray, width: int) -> sparse.csr_array:
    pointers = np.arange(0, rows.size + 1, rows.shape[1])
    return sparse.csr_array((np.ones(rows.size, np.float32), rows.ravel(), pointers), shape=(len(rows), width))
