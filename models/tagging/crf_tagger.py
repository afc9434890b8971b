"""What the kinds of tagger share at prediction: an ONNX graph scores the tokens, and a CRF reads the scores."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from models.folder import Manifest
from models.runtime import Runtime, open_session
from models.tagging.bilstm.features import Encoded, encode
from models.tagging.bilstm.lattice import Lattice, Transitions, tag_names
from models.tagging.interface import Prediction, TaggerInput
from models.text.bio import bio_to_spans
from models.text.spans import Span
from models.text.tokens import Token
from models.text.vocabulary import Vocabulary

ENCODER = "tagger.onnx"
TRANSITIONS = "crf.safetensors"


class Calibration(NamedTuple):
    """Platt scaling of a span's probability under the CRF. The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(probability) - self.intercept))


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


class CrfTagger(ABC):
    def __init__(self, manifest: Manifest, files: dict[str, bytes], vocabulary: Vocabulary, runtime: Runtime) -> None:
        self.labels = tuple(manifest.labels)
        self.vocabulary = vocabulary
        self.window = int(manifest.tagger["window"])
        self.calibration = {label: Calibration(*manifest.tagger["calibration"][label]) for label in self.labels}
        self.transitions = Transitions(**safetensors.numpy.load(files[TRANSITIONS]))
        self._tags = tag_names(self.labels)
        if len(self._tags) != len(self.transitions.start):
            raise ValueError("its labels do not match its weights")
        self._session = open_session(files[ENCODER], runtime.threads)

    def predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]:
        encoded = encode(sentences, self.vocabulary)
        return decode_emissions(encoded, self.emissions(sentences, encoded), self.transitions, self.calibration)

    @abstractmethod
    def emissions(self, sentences: Sequence[TaggerInput], encoded: Encoded) -> np.ndarray:
        """Each token's tag scores."""


def decode_emissions(
    encoded: Encoded, emissions: np.ndarray, transitions: Transitions, calibration: Mapping[str, Calibration]
) -> list[Prediction]:
    """Find each sentence's spans from its tokens' scores. A blank sentence has none."""
    lengths = encoded.lengths[encoded.lengths > 0]
    filled = list(filter(None, encoded.tokens))
    found = iter(decode(filled, Lattice(emissions, lengths, transitions), calibration) if filled else ())
    return [next(found) if tokens else Prediction((), 0.0) for tokens in encoded.tokens]


def decode(
    sentences: Sequence[list[Token]], lattice: Lattice, calibration: Mapping[str, Calibration]
) -> list[Prediction]:
    """Read the spans off each sentence's best path. `calibration` lists the labels in the order of their tags."""
    names = tag_names(list(calibration))

    def spans(first: int, tokens: list[Token]) -> Iterator[Span]:
        rows = range(first, first + len(tokens))
        tags = [names[tag] for tag in lattice.best_tags[rows.start : rows.stop].tolist()]
        for start, last, label, _ in bio_to_spans(list(zip(rows, rows, strict=True)), tags):
            confidence = calibration[label](lattice.span_probability(start, last))
            yield Span(tokens[start - first][0], tokens[last - first][1], label, confidence)

    uncertainties = (1 - lattice.best_probability()).tolist()
    tagged = np.maximum.reduceat(lattice.best_tags, lattice.firsts).tolist()
    return [
        Prediction(tuple(spans(first, tokens)) if any_tag else (), uncertainty)
        for first, tokens, any_tag, uncertainty in zip(lattice.firsts, sentences, tagged, uncertainties, strict=True)
    ]
