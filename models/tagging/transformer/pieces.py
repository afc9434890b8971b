"""Cut tokens into the encoder's sub-words, and sub-words into windows. Training and prediction share every step.

Each of LexiScan's tokens is cut by itself, so alignment never rests on the offsets that a tokenizer reports.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from models.encoders.markers import MIN_WINDOW, Markers
from models.tagging.bilstm.features import Encoded
from models.tagging.interface import TaggerInput
from models.text.windows import cut_windows

if TYPE_CHECKING:
    from models.encoders.pretrained import Pretrained

MOST_PIECES = MIN_WINDOW // 4
"""A longer token, such as a rule of underscores, is cut short, so that some token starts in every window."""


class Window(NamedTuple):
    """A token is read at its first sub-word."""

    sentence: int
    pieces: np.ndarray
    flags: np.ndarray
    """For each sub-word, its token's flags."""
    rows: np.ndarray
    """The tokens that start here, counted through all the sentences."""
    places: np.ndarray
    """Where in `pieces` each of them starts."""
    core: np.ndarray
    """Which of them this window answers for. Every token is in exactly one core."""


@dataclass
class Splitter:
    tokenizer: Tokenizer
    markers: Markers
    window: int

    def __post_init__(self) -> None:
        # Many checkpoints ship a tokenizer that pads and truncates.
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.split: Callable[[str], list[int]] = lru_cache(maxsize=1 << 17)(self._split)

    @classmethod
    def of(cls, pretrained: "Pretrained", window: int) -> "Splitter":
        """Make the splitter for an encoder. Its own limit applies if that is below `window`."""
        return cls(pretrained.tokenizer, pretrained.markers, min(window, pretrained.room))

    def _split(self, token: str) -> list[int]:
        without_surrogates = token.encode(errors="replace").decode()
        pieces = self.tokenizer.encode(without_surrogates, add_special_tokens=False).ids
        return pieces[:MOST_PIECES] or [self.markers.unknown]

    def windows(self, sentences: Sequence[TaggerInput], encoded: Encoded) -> list[Window]:
        # Byte-level vocabularies spell a word differently after a space.
        split = [
            self.split(" " * sentence.text[start - 1 : start].isspace() + sentence.text[start:end])
            for sentence, tokens in zip(sentences, encoded.tokens, strict=True)
            for start, end in tokens
        ]
        pieces = np.fromiter(chain.from_iterable(split), np.int64)
        counts = np.fromiter(map(len, split), np.int64)
        firsts = np.append(0, np.cumsum(counts))
        owners = np.repeat(np.arange(len(split)), counts)
        lengths = np.diff(firsts[np.append(0, np.cumsum(encoded.lengths))])
        opening, closing, _ = self.markers
        windows = []
        for sentence, start, length, core_start, core_stop in zip(*cut_windows(lengths, self.window), strict=True):
            rows = np.arange(*np.searchsorted(firsts, [start, start + length]))
            # A marker borrows the flags of the token beside it.
            flagged = owners[np.arange(-len(opening), length + len(closing)).clip(0, length - 1) + start]
            marked = np.array([*opening, *pieces[start : start + length], *closing], np.int64)
            core = (firsts[rows] >= core_start) & (firsts[rows] < core_stop)
            places = firsts[rows] - start + len(opening)
            windows.append(Window(int(sentence), marked, encoded.flags[flagged], rows, places, core))
        return windows


def stitch(scored: Iterable[tuple[Window, np.ndarray]], token_count: int, tag_count: int) -> np.ndarray:
    """Join the windows' scores for each sub-word into scores for each token, so the CRF sees sentences whole."""
    emissions = np.empty((token_count, tag_count), np.float32)
    for window, scores in scored:
        emissions[window.rows[window.core]] = scores[window.places[window.core]]
    return emissions
