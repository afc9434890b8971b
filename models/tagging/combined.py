"""A model made of other models, each of which answers for some of the labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from models.folder import Manifest, ModelError, write_folder
from models.tagging.interface import Prediction, TaggerInput

if TYPE_CHECKING:
    from models.tagging.model import EntityModel

KIND = "combined"


class Part(NamedTuple):
    model: "EntityModel"
    labels: frozenset[str]


@dataclass(frozen=True)
class CombinedModel:
    """Has the interface of `EntityModel`. A label's spans are exactly those that its part gives alone, so spans of
    different parts may overlap."""

    name: str
    labels: tuple[str, ...]
    parts: tuple[Part, ...]
    threshold: float = 0.5

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that any part has learnt."""
        return tuple(dict.fromkeys(language for part in self.parts for language in part.model.languages))

    @property
    def taught(self) -> tuple[str, ...]:
        """The labels whose part learnt them from a team."""
        return tuple(label for part in self.parts for label in part.model.taught if label in part.labels)

    def relevance(self, sentences: Sequence[TaggerInput]) -> np.ndarray:
        """The highest of the parts' filters, each rescaled so that its own threshold falls on ours."""
        return np.max([self._rescaled(part.model, sentences) for part in self.parts], axis=0)

    def _rescaled(self, model: "EntityModel", sentences: Sequence[TaggerInput]) -> np.ndarray:
        return np.interp(model.relevance(sentences), [-1e-9, model.threshold, 1 + 1e-9], [0, self.threshold, 1])

    def predict(self, sentences: Sequence[TaggerInput], *, filtered: bool = True) -> list[Prediction]:
        """Each part reads the sentences that pass its own filter."""
        by_part = [part.model.predict(sentences, filtered=filtered) for part in self.parts]
        return [self._merged(predictions) for predictions in zip(*by_part, strict=True)]

    def _merged(self, predictions: Sequence[Prediction]) -> Prediction:
        pairs = zip(self.parts, predictions, strict=True)
        spans = sorted(span for part, found in pairs for span in found.spans if span.label in part.labels)
        return Prediction(tuple(spans), max(found.uncertainty for found in predictions))


def write_combination(folder: Path, name: str, parts: Mapping[str, Sequence[str]]) -> None:
    """Write the manifest of a combination. `parts` names its sub-folders, with the labels that each answers for."""
    described = [{"folder": part, "labels": list(labels)} for part, labels in parts.items()]
    labels = [label for of_part in parts.values() for label in of_part]
    write_folder(folder, Manifest(name, labels, {"kind": KIND, "parts": described}), {})


def load_combination(folder: Path, manifest: Manifest, load: Callable[[Path], "EntityModel"]) -> CombinedModel:
    """Load each of a combination's parts with `load`."""
    parts = []
    for part in manifest.tagger["parts"]:
        if (folder / part["folder"]).parent != folder or part["folder"] == "..":
            raise ModelError(f"The model in {folder} is damaged: its part {part['folder']} lies outside it.")
        parts.append(Part(load(folder / part["folder"]), frozenset(part["labels"])))
    return CombinedModel(manifest.name, tuple(manifest.labels), tuple(parts))
