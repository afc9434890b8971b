"""What every clause model reads, learns from and returns."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

RELEVANT, IRRELEVANT, UNKNOWN = 1, 0, -1
LIKELY = 0.5
"""From this probability on, a passage counts as found."""
DEFAULT_RECALL = 0.9
LANGUAGE = "en"
"""The only one that the starter and its word vectors know."""


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    definition: str = ""
    examples: tuple[str, ...] = ()
    """Sentences known to be relevant. They teach a model, and are not stored in it."""


class SentenceCache(Protocol):
    """Where one document's sentence vectors are kept. A key is safe as a file name."""

    def get(self, key: str, /) -> np.ndarray | None: ...

    def __setitem__(self, key: str, vectors: np.ndarray, /) -> None: ...


@dataclass(frozen=True, eq=False)
class ClauseDocument:
    text: str
    sentences: Sequence[tuple[int, int]]
    cache: SentenceCache = field(default_factory=dict[str, np.ndarray], repr=False)

    @cached_property
    def texts(self) -> list[str]:
        return [self.text[start:end] for start, end in self.sentences]

    def cached(self, encoder: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """One row for each sentence, worked out once for each encoder and each reading of the text."""
        key = hashlib.sha256(json.dumps([encoder, self.texts]).encode()).hexdigest()[:32]
        if (rows := self.cache.get(key)) is None:
            self.cache[key] = rows = compute().astype(np.float16)
        return rows.astype(np.float32)

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "ClauseDocument":
        """A document with each sentence on a line of its own."""
        ends = np.cumsum([len(sentence) + 1 for sentence in sentences], dtype=int).tolist()
        spans = [(end - 1 - len(sentence), end - 1) for sentence, end in zip(sentences, ends, strict=True)]
        return cls("\n".join(sentences), spans)


@dataclass(frozen=True, eq=False)
class Labelled:
    document: ClauseDocument
    labels: np.ndarray
    """Sentences by topics: RELEVANT, IRRELEVANT or UNKNOWN. A document may be wholly unknown."""
    group: str
    """Shared by near-duplicate documents, which count as one and fall on one side of any split."""
    passages: Sequence[tuple[int, int, int]] = ()
    """Where whole passages were marked: the topic's column, start and end. They teach where passages end."""


@dataclass(frozen=True, slots=True)
class Passage:
    topic: str
    sentences: range
    start: int
    end: int
    score: float
    relevant: bool
    """Whether it reaches the topic's cut-off."""
    probability: float
    """That the contract has the topic, if this is its best passage."""

    @property
    def likely(self) -> bool:
        return self.relevant and self.probability >= LIKELY


@dataclass(frozen=True, slots=True)
class Question:
    """A sentence to ask about. `document` indexes the pool that it was chosen from."""

    document: int
    sentence: int
    score: float
    reason: str


class Scorer(Protocol):
    """A trained design. Its class is built from the files that its training returned."""

    def logits(self, document: ClauseDocument) -> np.ndarray:
        """Sentences by topics. The document has at least one sentence."""
