"""Run a project's tagger without torch: the small network reads every sentence, the encoder the uncertain ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import safetensors.numpy

from models.encoders.encoder import Encoder, EncoderSpec
from models.folder import Manifest
from models.runtime import Runtime, open_session
from models.tagging.bilstm.lattice import Lattice, Transitions
from models.tagging.bilstm.tagger import score_tokens
from models.tagging.contextual.inputs import ContextualBatch, Inputs, read_inputs
from models.tagging.contextual.terms import TermTable
from models.tagging.crf_tagger import Calibration, decode
from models.tagging.interface import Prediction, TaggerInput
from models.tagging.model import assemble_model
from models.text.spans import DEFAULT_LABELS
from models.text.vocabulary import Vocabulary

KIND = "contextual"
TERMS = "terms.safetensors"
SMALL = "small"
STARTER_PREFIX = "starter."

TEMPERATURE = 2.2
"""A network that has learnt its few sentences by heart is too sure. Dividing its scores by this makes up for it."""
CUT_OFF = 0.3
"""A span that is less likely than about half the F1 lowers the F1 (Lipton et al., 2014)."""
MOST_UNCERTAINTY = 0.18
"""The small network answers alone where no token's second-best tag is likelier than this."""
SHORT_DOCUMENT = 5000
"""In characters. The encoder reads all of such a text in about a second, so nothing is saved by choosing."""
SMALL_SHARE = 0.3
"""The small network's part in the scores of a sentence that the encoder reads. It errs in other places."""
_WINDOW = 384
_CHUNK = 500


class Ensemble:
    """Some networks whose scores are averaged. `shares` gives each one's name and weight."""

    def __init__(self, files: dict[str, bytes], shares: dict[str, float], labels: Sequence[str]) -> None:
        self._sessions = {name: open_session(files[f"{name}.onnx"], 1) for name in shares}
        self._shares = list(shares.values())
        moves = [Transitions(**safetensors.numpy.load(files[f"{name}-crf.safetensors"])) for name in shares]
        self._transitions = Transitions(*map(self._blend, zip(*moves, strict=True)))
        self._calibration = dict.fromkeys(labels, Calibration())

    def lattice(self, inputs: Inputs) -> Lattice:
        """Score every tag path through the sentences."""
        emissions = score_tokens(inputs, self._run, _WINDOW, len(self._transitions.start))
        return Lattice(emissions, inputs.lengths, self._transitions)

    def predict(self, inputs: Inputs, lattice: Lattice | None = None) -> list[Prediction]:
        """Find the spans in the sentences, whose `lattice` the caller may have already."""
        predictions = decode(inputs.tokens, lattice or self.lattice(inputs), self._calibration)
        return [replace(each, spans=tuple(s for s in each.spans if s.confidence >= CUT_OFF)) for each in predictions]

    def _run(self, batch: ContextualBatch) -> np.ndarray:
        feeds = {SMALL: batch._replace(vectors=batch.vectors[..., :0])}
        return self._blend(
            [each.run(None, feeds.get(name, batch)._asdict())[0] for name, each in self._sessions.items()]
        )

    def _blend(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        return np.average(scores, axis=0, weights=self._shares) / TEMPERATURE


class ContextualTagger:
    def __init__(self, manifest: Manifest, files: dict[str, bytes], _: Vocabulary, runtime: Runtime) -> None:
        described = manifest.tagger
        self.labels = tuple(manifest.labels)
        self.small = Ensemble(files, {SMALL: 1}, self.labels)
        self.encoder = None
        if described["encoder"]:
            self.encoder = Encoder(EncoderSpec(**described["encoder"]), files, runtime)
            shares = dict.fromkeys(described["networks"], (1 - SMALL_SHARE) / len(described["networks"]))
            self.large = Ensemble(files, shares | {SMALL: SMALL_SHARE}, self.labels)
        self._table = TermTable(safetensors.numpy.load(files[TERMS])["terms"], described["own_terms"])
        self._trusted = described["trusted"]
        self.inherited = described["inherited"]
        self._starter = None
        if described["starter"]:
            own = {name.removeprefix(STARTER_PREFIX): files[name] for name in files if name.startswith(STARTER_PREFIX)}
            self._starter = assemble_model(Manifest(**described["starter"]), own, runtime)

    def read(self, sentences: Sequence[TaggerInput]) -> Inputs:
        """Return the small network's inputs. No sentence may be blank."""
        inputs = read_inputs(sentences, self.labels, self._starter, self._trusted)
        return replace(inputs, terms=self._table.numbers(inputs.terms))

    def predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]:
        predictions = [Prediction((), 0.0)] * len(sentences)
        filled = [number for number, sentence in enumerate(sentences) if sentence.text.strip()]
        for first in range(0, len(filled), _CHUNK):
            chunk = filled[first : first + _CHUNK]
            for number, found in zip(chunk, self._predict([sentences[number] for number in chunk]), strict=True):
                predictions[number] = found
        if self._starter and self.inherited:
            predictions = list(map(self._with_inherited, predictions, self._starter.predict(sentences)))
        return predictions

    def _predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]:
        inputs = self.read(sentences)
        lattice = self.small.lattice(inputs)
        predictions = self.small.predict(inputs, lattice)
        uncertainty = np.maximum.reduceat(np.partition(lattice.marginals, -2)[:, -2], lattice.firsts)
        short = np.array([sentence.document_length <= SHORT_DOCUMENT for sentence in sentences])
        if self.encoder and len(uncertain := np.flatnonzero(short | (uncertainty > MOST_UNCERTAINTY))):
            vectors = self.encoder.vectors([sentences[number].text for number in uncertain.tolist()])
            for number, found in zip(uncertain, self.large.predict(inputs.select(uncertain, vectors)), strict=True):
                predictions[number] = found
        return predictions

    def _with_inherited(self, found: Prediction, starters: Prediction) -> Prediction:
        """A project's own label may mark the same words as a default one, but two default ones may not."""
        taught = [span for span in found.spans if span.label not in self.inherited]
        rivals = [span for span in taught if span.label in DEFAULT_LABELS]
        kept = [s for s in starters.spans if s.label in self.inherited and not any(map(s.overlaps, rivals))]
        return replace(found, spans=tuple(sorted(taught + kept)))
