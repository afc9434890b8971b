"""Run a trained BiLSTM-CRF without torch."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from models.tagging.bilstm.features import BilstmBatch, Encoded
from models.tagging.crf_tagger import CrfTagger
from models.tagging.interface import TaggerInput
from models.text.windows import cut_windows

KIND = "bilstm-crf"

_BATCH_CELLS = 4096
_SPARE_CELLS = 48
"""The padding that a batch may hold: about what one more call to the network would cost."""


class BiLstmTagger(CrfTagger):
    def emissions(self, sentences: Sequence[TaggerInput], encoded: Encoded) -> np.ndarray:
        return score_tokens(encoded, self._run, self.window, len(self._tags))

    def _run(self, batch: BilstmBatch) -> np.ndarray:
        return self._session.run(None, batch._asdict())[0]


class Batchable(Protocol):
    """Sentences end to end, of which runs of tokens can be padded into a network's batch."""

    @property
    def lengths(self) -> np.ndarray: ...

    def batch(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[Any, np.ndarray]: ...


def score_tokens(encoded: Batchable, network: Callable[[Any], np.ndarray], window: int, tag_count: int) -> np.ndarray:
    """Each token's tag scores. A long sentence's windows are stitched here, so the CRF sees it whole."""
    windows = cut_windows(encoded.lengths, window)
    emissions = np.empty((encoded.lengths.sum(), tag_count), np.float32)
    for chosen in _similar_lengths(windows.lengths):
        batch, rows = encoded.batch(windows.starts[chosen], windows.lengths[chosen])
        real = np.arange(len(rows))[:, None] < batch.lengths
        core = real & (rows >= windows.core_starts[chosen]) & (rows < windows.core_stops[chosen])
        emissions[rows[core]] = network(batch)[core]
    return emissions


def _similar_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    order = np.argsort(-lengths, kind="stable")
    ordered = lengths[order].tolist()
    first = padding = 0
    for number, length in enumerate(ordered):
        padding += ordered[first] - length
        if number > first and (padding > _SPARE_CELLS or (number - first + 1) * ordered[first] > _BATCH_CELLS):
            yield order[first:number]
            first, padding = number, 0
    if ordered:
        yield order[first:]
