"""Run a trained BiLSTM-CRF without torch."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from models.tagging.bilstm.features import Batch, Encoded, cut_windows, encode
from models.tagging.bilstm.lattice import Lattice, Transitions, tag_names
from models.tagging.folder import Manifest
from models.tagging.interface import Prediction, TaggerInput
from models.text.bio import bio_to_spans
from models.text.spans import Span
from models.text.tokens import Token
from models.text.vocabulary import Vocabulary

KIND = "bilstm-crf"
ENCODER = "tagger.onnx"
TRANSITIONS = "crf.safetensors"

_BATCH_CELLS = 4096
_SPARE_CELLS = 48
"""The padding that a batch may hold: about what one more call to the network would cost."""


class Calibration(NamedTuple):
    """Platt scaling of a span's probability under the CRF. The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(probability) - self.intercept))


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


class BiLstmTagger:
    def __init__(self, manifest: Manifest, files: dict[str, bytes], vocabulary: Vocabulary, threads: int = 1) -> None:
        # Nothing leaves the machine, and the runtime reads this switch as it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self.labels = tuple(manifest.labels)
        self.vocabulary = vocabulary
        self.window = int(manifest.tagger["window"])
        self.calibration = {label: Calibration(*manifest.tagger["calibration"][label]) for label in self.labels}
        self.transitions = Transitions(**safetensors.numpy.load(files[TRANSITIONS]))
        self._tags = tag_names(self.labels)
        if len(self._tags) != len(self.transitions.start):
            raise ValueError("its labels do not match its weights")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files[ENCODER], options, providers=["CPUExecutionProvider"])

    def predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]:
        predictions = [Prediction((), 0.0)] * len(sentences)
        encoded = encode(sentences, self.vocabulary)
        filled = np.flatnonzero(encoded.lengths)
        if not len(filled):
            return predictions
        emissions = score_tokens(encoded, self._run, self.window, len(self._tags))
        lattice = Lattice(emissions, encoded.lengths[filled], self.transitions)
        uncertainties = (1 - lattice.best_probability()).tolist()
        tagged = np.maximum.reduceat(lattice.best_tags, lattice.firsts).tolist()
        for row, number in enumerate(filled.tolist()):
            spans = self._spans(lattice, lattice.firsts[row], encoded.tokens[number]) if tagged[row] else ()
            predictions[number] = Prediction(tuple(spans), uncertainties[row])
        return predictions

    def _run(self, batch: Batch) -> np.ndarray:
        return self._session.run(None, batch._asdict())[0]

    def _spans(self, lattice: Lattice, first: int, tokens: list[Token]) -> Iterator[Span]:
        rows = range(first, first + len(tokens))
        tags = [self._tags[tag] for tag in lattice.best_tags[rows.start : rows.stop].tolist()]
        for start, last, label, _ in bio_to_spans(list(zip(rows, rows, strict=True)), tags):
            confidence = self.calibration[label](lattice.span_probability(start, last))
            yield Span(tokens[start - first][0], tokens[last - first][1], label, confidence)


def score_tokens(encoded: Encoded, network: Callable[[Batch], np.ndarray], window: int, tag_count: int) -> np.ndarray:
    """Each token's tag scores. A long sentence's windows are stitched here, so the CRF sees it whole."""
    windows = cut_windows(encoded.lengths, window)
    emissions = np.empty((len(encoded.words), tag_count), np.float32)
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
