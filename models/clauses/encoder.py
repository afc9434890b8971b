"""A pretrained encoder as an int8 ONNX graph that turns one sentence into one vector, without torch."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from models.clauses.interface import ClauseDocument
from models.runtime import open_session

GRAPH = "encoder.onnx"
TOKENIZER = "tokenizer.json"


class Pieces(NamedTuple):
    """An encoder's input: sub-word numbers, of which the first `own` are the sentence's and the rest its context."""

    numbers: list[int]
    own: int


class SentenceEncoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = {name: files[name] for name in (GRAPH, TOKENIZER)}
        self.tokenizer = Tokenizer.from_str(files[TOKENIZER].decode())

    @cached_property
    def key(self) -> str:
        """Equal keys give equal vectors."""
        return hashlib.sha256(b"".join(self.files.values())).hexdigest()[:24]

    @cached_property
    def _session(self) -> Any:
        return open_session(self.files[GRAPH], 1)

    def run(self, pieces: Pieces) -> np.ndarray:
        """Run the graph on one sentence."""
        # One at a time: in a batch, int8 scales would make a sentence's result depend on its companions.
        shares = (np.arange(len(pieces.numbers)) < pieces.own).astype(np.float32) / pieces.own
        return self._session.run(None, {"pieces": np.array([pieces.numbers], np.int64), "shares": shares[None]})[0][0]

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """One row for each sentence, in half precision so that a cached row equals a fresh one."""
        pieces = {text: self.tokenizer.encode(text).ids for text in set(sentences)}
        rows = {text: self.run(Pieces(numbers, len(numbers))) for text, numbers in pieces.items()}
        return np.array([rows[text] for text in sentences], np.float16)

    def vectors(self, document: ClauseDocument) -> np.ndarray:
        return document.cached(self.key, lambda: self.encode(document.texts))
