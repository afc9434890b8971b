"""Features of each token and its surroundings, for a linear model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from models.tagging.interface import Example, TaggerInput
from models.tagging.position import position_buckets
from models.text.bio import OUTSIDE, spans_to_bio
from models.text.tokens import Token

_REPEATS = re.compile(r"(.)\1+")
NEAR = 2
FAR = 6

Key = tuple[str, str | None, str, str | None]


@lru_cache(maxsize=100_000)
def _shape(word: str) -> str:
    if word.isdigit():
        return f"d{min(len(word), 5)}"
    return _REPEATS.sub(r"\1\1", "".join("X" if c.isupper() else "x" if c.islower() else c for c in word))


def _keys(example: Example, tokens: Sequence[Token]) -> Iterator[tuple[Key, Key, Key]]:
    words = ["", *(example.sentence.text[start:end].lower() for start, end in tokens), ""]
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        yield (example.group, None, word, None), (example.group, before, word, None), (example.group, None, word, after)


class _Precedents:
    """How a word, alone and with each neighbour, is tagged in the other sentences of its contract."""

    def __init__(
        self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]], tags: Sequence[list[str]]
    ) -> None:
        def uses() -> Iterator[tuple[Key, str]]:
            for example, own, row in zip(examples, tokens, tags, strict=True):
                yield from self._uses(example, own, row)

        marked = {key for key, tag in uses() if tag != OUTSIDE}
        self._votes: dict[Key, Counter[str]] = defaultdict(Counter)
        for key, tag in uses():
            if key in marked:
                self._votes[key][tag] += 1

    @staticmethod
    def _uses(example: Example, tokens: Sequence[Token], tags: list[str]) -> Iterator[tuple[Key, str]]:
        return ((key, tag) for keys, tag in zip(_keys(example, tokens), tags, strict=True) for key in keys)

    def of(self, example: Example, tokens: Sequence[Token], tags: list[str]) -> Iterator[list[str]]:
        """The sentence's own tags are taken out, or the model would be shown what it is to judge."""
        own = Counter(self._uses(example, tokens, tags))
        for keys in _keys(example, tokens):
            yield [self._verdict(key, own) if key in self._votes else OUTSIDE for key in keys]

    def _verdict(self, key: Key, own: Counter[tuple[Key, str]]) -> str:
        votes = {tag: count - own[key, tag] for tag, count in self._votes[key].items()}
        count, tag = max((count, tag) for tag, count in votes.items() if tag != OUTSIDE)
        return f"{tag} {count >= votes.get(OUTSIDE, 0)}" if count else OUTSIDE


def _features(
    sentence: TaggerInput, tokens: Sequence[Token], place: str, precedents: Iterable[list[str]]
) -> Iterator[list[str]]:
    edge = ["<>"] * FAR
    written = [sentence.text[start:end] for start, end in tokens]
    words, shapes = [*edge, *map(str.lower, written), *edge], [*edge, *map(_shape, written), *edge]
    hints = [*edge, *spans_to_bio(tokens, sentence.hints), *edge]
    sure = [*edge, *spans_to_bio(tokens, [hint for hint in sentence.hints if hint.confidence >= 0.5]), *edge]
    for at, (alone, left, right) in enumerate(precedents, FAR):
        near = range(-NEAR, NEAR + 1)
        yield [
            "bias",
            f"elsewhere {alone}",
            f"elsewhere in pairs {left} {right}",
            f"elsewhere and here {alone} {hints[at]}",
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


def feature_rows(
    examples: Sequence[Example], tokens: Sequence[Sequence[Token]], tags: Sequence[list[str]]
) -> tuple[np.ndarray, int]:
    """One row of feature numbers for each token, and how many features there are."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    precedents, blocks = _Precedents(examples, tokens, tags), []
    places = position_buckets([example.sentence for example in examples]).tolist()
    for example, own, row, place in zip(examples, tokens, tags, places, strict=True):
        features = _features(example.sentence, own, str(place), precedents.of(example, own, row))
        blocks.append(np.array([[numbers[name] for name in names] for names in features], np.int32))
    return np.concatenate(blocks), len(numbers)


def indicator(rows: np.ndarray, width: int) -> sparse.csr_array:
    pointers = np.arange(0, rows.size + 1, rows.shape[1])
    return sparse.csr_array((np.ones(rows.size, np.float32), rows.ravel(), pointers), shape=(len(rows), width))
