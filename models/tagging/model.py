"""Load a model folder and find entities with it. Nothing here imports torch or scikit-learn."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

import numpy as np

from models.folder import VOCABULARY, Manifest, ModelError, damaged, read_folder
from models.runtime import Runtime
from models.tagging import combined
from models.tagging.interface import Prediction, Tagger, TaggerInput
from models.tagging.sentence_filter import DEFAULTS_FILTER, FILTER, SentenceFilter
from models.text.spans import DEFAULT_LABELS
from models.text.vocabulary import Vocabulary

__all__ = ["STARTER", "EntityModel", "ModelError", "load_model"]

STARTER = Path(__file__).parents[1] / "starter"
TAGGER_KINDS = {
    "bilstm-crf": "models.tagging.bilstm.tagger:BiLstmTagger",
    "contextual": "models.tagging.contextual.tagger:ContextualTagger",
    "transformer": "models.tagging.transformer.tagger:TransformerTagger",
}
"""Imported only when a model needs one. Each takes the manifest, the files, the vocabulary and a `Runtime`."""

_STARTER_NAME = re.compile(r"starter-\d+")
_CHUNK = 2000
"""Sentences handled at a time, which bounds memory."""
_REJECTED = Prediction((), 0.0)


@dataclass(frozen=True)
class EntityModel:
    name: str
    sentence_filter: SentenceFilter
    tagger: Tagger
    defaults_filter: SentenceFilter | None = None
    """Where a project's own labels have widened the filter, the one that still holds for the default labels."""
    languages: tuple[str, ...] = ("en",)
    """The ISO 639-1 codes of those that it has learnt from."""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tagger.labels

    @property
    def taught(self) -> tuple[str, ...]:
        """The labels that it learnt from a team, and did not take over from a starter."""
        inherited = self.labels if _STARTER_NAME.fullmatch(self.name) else getattr(self.tagger, "inherited", ())
        return tuple(label for label in self.labels if label not in inherited)

    @property
    def threshold(self) -> float:
        """Sentences whose relevance is below this do not reach the tagger."""
        return self.sentence_filter.threshold

    def relevance(self, sentences: Sequence[TaggerInput]) -> np.ndarray:
        """The filter's probability that each sentence holds an entity."""
        return np.concatenate([np.zeros(0), *map(self.sentence_filter.relevance, _chunks(sentences))])

    def predict(self, sentences: Sequence[TaggerInput], *, filtered: bool = True) -> list[Prediction]:
        """A sentence that the filter rejects gets no spans and an uncertainty of 0."""
        passed = (self.relevance(sentences) >= self.threshold).tolist() if filtered else [True] * len(sentences)
        tagged = (found for chunk in _chunks(list(compress(sentences, passed))) for found in self.tagger.predict(chunk))
        predictions = [next(tagged) if passes else _REJECTED for passes in passed]
        if filtered and (narrower := self.defaults_filter):
            for number, found in enumerate(predictions):
                own = tuple(span for span in found.spans if span.label not in DEFAULT_LABELS)
                if own != found.spans and narrower.relevance([sentences[number]])[0] < narrower.threshold:
                    predictions[number] = replace(found, spans=own)
        return predictions


def load_model(folder: Path | str, *, threads: int = 1, runtime: Runtime | None = None) -> EntityModel:
    """Load the model in a folder. A `runtime` says more than `threads` does, and replaces it."""
    folder = Path(folder)
    runtime = runtime or Runtime(threads)
    manifest, files = read_folder(folder)
    try:
        kind = manifest.tagger["kind"]
        if kind == combined.KIND:  # it stands in for an EntityModel wherever only spans are wanted
            return cast(EntityModel, combined.load_combination(folder, manifest, partial(load_model, runtime=runtime)))
        if kind not in TAGGER_KINDS:
            raise ModelError(f"The model in {folder} needs a {kind!r} tagger, which this LexiScan does not have.")
        return assemble_model(manifest, files, runtime)
    except (ModelError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors share no narrower base.
        raise damaged(folder, error) from error


def assemble_model(manifest: Manifest, files: dict[str, bytes], runtime: Runtime) -> EntityModel:
    """Make a model of its folder's contents."""
    vocabulary = Vocabulary(json.loads(files[VOCABULARY]))
    sentence_filter = SentenceFilter.from_bytes(files[FILTER], vocabulary)
    tagger = resolve_name(TAGGER_KINDS[manifest.tagger["kind"]])(manifest, files, vocabulary, runtime)
    narrower = SentenceFilter.from_bytes(files[DEFAULTS_FILTER], vocabulary) if DEFAULTS_FILTER in files else None
    languages = tuple(manifest.tagger.get("languages", EntityModel.languages))
    return EntityModel(manifest.name, sentence_filter, tagger, narrower, languages)


def _chunks(sentences: Sequence[TaggerInput]) -> list[Sequence[TaggerInput]]:
    return [sentences[start : start + _CHUNK] for start in range(0, len(sentences), _CHUNK)]
