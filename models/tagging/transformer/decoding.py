"""From tag scores to predictions."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from models.tagging.bilstm.features import Encoded
from models.tagging.bilstm.lattice import Lattice, Transitions, tag_names
from models.tagging.bilstm.tagger import Calibration
from models.tagging.interface import Prediction
from models.text.bio import bio_to_spans
from models.text.spans import Span
from models.text.tokens import Token


def open_session(graph: bytes, threads: int) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def decode(
    encoded: Encoded, emissions: np.ndarray, transitions: Transitions, calibration: Mapping[str, Calibration]
) -> list[Prediction]:
    """`calibration` lists the labels in the order of their tags."""
    predictions = [Prediction((), 0.0)] * len(encoded.lengths)
    filled = np.flatnonzero(encoded.lengths)
    if not len(filled):
        return predictions
    names = tag_names(list(calibration))
    lattice = Lattice(emissions, encoded.lengths[filled], transitions)

    def spans(first: int, tokens: list[Token]) -> Iterator[Span]:
        rows = range(first, first + len(tokens))
        tags = [names[tag] for tag in lattice.best_tags[rows.start : rows.stop].tolist()]
        for start, last, label, _ in bio_to_spans(list(zip(rows, rows, strict=True)), tags):
            confidence = calibration[label](lattice.span_probability(start, last))
            yield Span(tokens[start - first][0], tokens[last - first][1], label, confidence)

    uncertainties = (1 - lattice.best_probability()).tolist()
    tagged = np.maximum.reduceat(lattice.best_tags, lattice.firsts).tolist()
    for row, number in enumerate(filled.tolist()):
        found = tuple(spans(lattice.firsts[row], encoded.tokens[number])) if tagged[row] else ()
        predictions[number] = Prediction(found, uncertainties[row])
    return predictions
