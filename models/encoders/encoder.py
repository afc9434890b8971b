"""Turn each token of a sentence into a vector, with a frozen pretrained encoder. On a CPU this imports no torch."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from models.encoders.cache import VectorCache
from models.encoders.markers import Markers
from models.runtime import Runtime, open_session
from models.text.tokens import tokenize
from models.text.windows import cut_windows

GRAPH = "encoder.onnx"
TOKENIZER = "encoder.tokenizer.json"

Reader = Callable[[Sequence[np.ndarray]], Iterable[np.ndarray]]
"""Takes windows of sub-word ids, and gives a vector for each sub-word."""

_CHUNK = 128
_CAPITALS = re.compile(r"[^\W\d_a-z]{3,}")
_SPACE = re.compile(r"\s")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """What a converted encoder is, as a manifest describes it."""

    base: str
    revision: str
    layers: list[int]
    """A vector is the mean of these layers' states."""
    width: int
    window: int
    markers: Markers

    @property
    def key(self) -> str:
        """Equal keys give equal vectors."""
        return f"{self.revision} {self.layers} {self.window}"


class Encoder:
    """Reads sentences with the int8 graph, or on a GPU with the weights that it was made from."""

    def __init__(self, spec: EncoderSpec, files: dict[str, bytes], runtime: Runtime) -> None:
        self.spec = spec
        self.files = {name: _one_copy(files[name]) for name in (GRAPH, TOKENIZER)}
        self._runtime = runtime
        self._cache = VectorCache(runtime.vectors) if runtime.vectors else _shared_memory()

    def vectors(self, texts: Sequence[str], on_progress: Callable[[float], None] | None = None) -> list[np.ndarray]:
        """Return an array for each text, with a half-precision row for each token of `tokenize`."""
        contents = self._cache.get(self.spec.key, texts)
        unread = [text for text in dict.fromkeys(texts) if text not in contents]
        for first in range(0, len(unread), _CHUNK):
            if on_progress:
                on_progress(first / len(unread))
            read = self._read(unread[first : first + _CHUNK])
            self._cache.put(self.spec.key, read)
            contents |= read
        return [np.frombuffer(contents[text], np.float16).reshape(-1, self.spec.width) for text in texts]

    def has_read(self, texts: Sequence[str]) -> np.ndarray:
        """Say for each text whether its vectors are kept, and so cost nothing."""
        known = self._cache.holding(self.spec.key, texts)
        return np.array([text in known for text in texts], bool)

    def _read(self, texts: Sequence[str]) -> dict[str, bytes]:
        encodings = [self._tokenizer.encode(_readable(text), add_special_tokens=False) for text in texts]
        lengths = np.array([len(encoding) for encoding in encodings])
        pieces = np.array([piece for encoding in encodings for piece in encoding.ids], np.int64)
        opening, closing, _ = self.spec.markers
        windows = cut_windows(lengths, self.spec.window)
        marked = [
            np.array([*opening, *pieces[start : start + length], *closing], np.int64)
            for start, length in zip(windows.starts, windows.lengths, strict=True)
        ]
        states = np.empty((len(pieces), self.spec.width), np.float32)
        for read, start, first, stop in zip(
            self._reader(marked), windows.starts, windows.core_starts, windows.core_stops, strict=True
        ):
            states[first:stop] = read[len(opening) + first - start :][: stop - first]
        return {
            text: _by_token(text, encoding.offsets, own).astype(np.float16).tobytes()
            for text, encoding, own in zip(texts, encodings, np.split(states, np.cumsum(lengths)), strict=False)
        }

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer(self.files[TOKENIZER])
        tokenizer.encode_special_tokens = True  # "<s>" in a contract is text
        return tokenizer

    @cached_property
    def _reader(self) -> Reader:
        if self._runtime.device != "cpu":
            return resolve_name("models.encoders.layers:device_reader")(self.spec, self._runtime.device)
        session = _one_session(self.files[GRAPH])

        def read(windows: Sequence[np.ndarray]) -> list[np.ndarray]:
            # One window a call: int8 scales are set by all that a call holds, and no answer may depend on another's.
            with ThreadPoolExecutor(self._runtime.threads) as pool:
                return list(pool.map(lambda window: session.run(None, {"pieces": window[None]})[0][0], windows))

        return read


@lru_cache(maxsize=4)
def _one_copy(content: bytes) -> bytes:
    """Lets the versions that answer for different labels hold one encoder in memory between them."""
    return content


@lru_cache(maxsize=2)
def _one_session(graph: bytes) -> Any:
    return open_session(graph, 1)


@cache
def _shared_memory() -> VectorCache:
    """Lets the versions that answer for different labels share one reading of a sentence."""
    return VectorCache()


def _readable(text: str) -> str:
    """The text as encoders have mostly seen it, one character to the right: no line breaks, no words in capitals."""

    def titled(match: re.Match[str]) -> str:
        return word if match[0].isupper() and len(word := match[0].title()) == len(match[0]) else match[0]

    return " " + _CAPITALS.sub(titled, _SURROGATE.sub("?", _SPACE.sub(" ", text)))


def _by_token(text: str, offsets: list[tuple[int, int]], states: np.ndarray) -> np.ndarray:
    """The mean of the sub-words that each token touches. A token that the tokenizer dropped gets zeros."""
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T - 1
    token_starts, token_ends = np.array(tokenize(text), np.int64).reshape(-1, 2).T
    firsts, stops = np.searchsorted(ends, token_starts, "right"), np.searchsorted(starts, token_ends)
    sums = np.vstack([np.zeros((1, states.shape[1])), np.cumsum(states, axis=0, dtype=np.float64)])
    return (sums[stops] - sums[firsts]) / np.maximum(1, stops - firsts)[:, None]
