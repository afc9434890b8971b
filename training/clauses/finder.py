"""Which model finds each of a project's topics."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from annotation.labelling.catalogue import catalogue, clause_starter_name
from annotation.labelling.labels import topics_of
from annotation.models import Label, Project
from lexiscan.clauses.finding import as_clauses
from lexiscan.reading import Document
from lexiscan.record import Clause
from models.clauses.interface import ClauseDocument, Passage
from models.clauses.model import STARTER, ClauseModel, load_clause_model
from training.models import ModelVersion
from training.models.clauses import passage_says
from training.registry.storage import version_folder
from training.registry.topics import topic_versions

NEVER = 2.0
"""A cut-off that no score reaches."""


@lru_cache(maxsize=6)
def _model_in(folder: Path) -> ClauseModel:
    return load_clause_model(folder)


def clause_model(version: ModelVersion | None) -> ClauseModel:
    """Load a version's model or, for None, the starter. The last few stay in memory."""
    return _model_in(version_folder(version) if version else STARTER)


def logits_of(scores: np.ndarray) -> np.ndarray:
    """Turn scores into the logits that are stored, which keep their order in half precision."""
    with np.errstate(divide="ignore"):
        return (np.log(scores) - np.log1p(-scores)).astype(np.float16)


def scores_from(logits: np.ndarray) -> np.ndarray:
    """Turn stored logits back into scores."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits.astype(np.float32)))


@dataclass(frozen=True)
class Finder:
    topics: list[Label]
    """Those that some model knows."""
    versions: list[ModelVersion | None]
    """For each topic. None is the starter."""

    @classmethod
    def in_force(cls, project: Project) -> "Finder":
        """What finds the project's topics now."""
        return cls._with(project, topic_versions(project))

    @classmethod
    def of(cls, project: Project, lead: ModelVersion | None) -> "Finder":
        """What would find them if `lead` took over every topic that it knows. None is the starter."""
        known = lead.run.snapshot.labels if lead else catalogue()
        return cls._with(project, topic_versions(project) | dict.fromkeys(known, lead))

    @classmethod
    def _with(cls, project: Project, versions: Mapping[str, ModelVersion | None]) -> "Finder":
        topics = [topic for topic in topics_of(project) if topic.name in versions]
        return cls(topics, [versions[topic.name] for topic in topics])

    @cached_property
    def names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    @cached_property
    def models(self) -> list[str]:
        return [version.name if version else clause_starter_name() for version in self.versions]

    @cached_property
    def columns(self) -> list[list[Any]]:
        """All that decides which passages are found, as `SearchSettings` stores it."""
        details = (topic.details for topic in self.topics)
        return [
            [of.topic_id, model, of.recall, of.cutoff if of.cutoff_model == model else None]
            for of, model in zip(details, self.models, strict=True)
        ]

    @cached_property
    def _parts(self) -> list[tuple[ClauseModel, list[int], list[int]]]:
        """Each model with our columns that it fills, and its own for the same topics."""
        ours: dict[ModelVersion | None, list[int]] = defaultdict(list)
        for column, version in enumerate(self.versions):
            ours[version].append(column)
        models = ((clause_model(version), columns) for version, columns in ours.items())
        return [(model, at, [model.topic_names.index(self.names[one]) for one in at]) for model, at in models]

    @cached_property
    def cutoffs(self) -> np.ndarray:
        cutoffs = np.zeros(len(self.topics), np.float32)
        for model, ours, theirs in self._parts:
            for column, own in zip(ours, theirs, strict=True):
                _, _, recall, adopted = self.columns[column]
                cutoffs[column] = model.cutoffs(recall)[own] if adopted is None else adopted
        return cutoffs

    @cached_property
    def offsets(self) -> np.ndarray:
        """For each topic, what turns a score into a probability: see `models.clauses.calibration`."""
        offsets = np.zeros(len(self.topics))
        for model, ours, theirs in self._parts:
            offsets[ours] = model.offsets[theirs]
        return offsets

    def logits(self, document: ClauseDocument, known: Mapping[tuple[int, str], np.ndarray] | None = None) -> np.ndarray:
        """Sentences by topics. `known` columns, by topic id and model name, are not worked out again."""
        logits, known = np.zeros((len(document.sentences), len(self.topics)), np.float16), known or {}
        for model, ours, theirs in self._parts:
            keys = [(self.topics[column].pk, self.models[column]) for column in ours]
            if all(key in known for key in keys):
                logits[:, ours] = np.column_stack([known[key] for key in keys])
            else:
                logits[:, ours] = logits_of(model.score(document)[:, theirs])
        return logits

    @property
    def name(self) -> str | None:
        return ", ".join(dict.fromkeys(self.models)) or None

    def find(self, document: Document) -> list[Clause]:
        """The clauses of a file that is not stored in the project, best first."""
        sentences = ClauseDocument(document.text, document.sentences)
        passages = self.passages(sentences, scores_from(self.logits(sentences)), self.cutoffs)
        topics = dict(zip(self.names, self.topics, strict=True))
        best_first = sorted(passages, key=lambda passage: -passage.score)
        return as_clauses(document, best_first, lambda name, text: passage_says(topics[name], text) or None)

    def passages(self, document: ClauseDocument, scores: np.ndarray, cutoffs: np.ndarray) -> Iterator[Passage]:
        """Those of one topic come best first."""
        for model, ours, theirs in self._parts:
            wide = np.zeros((len(scores), len(model.topics)), np.float32)
            limits = np.full(len(model.topics), NEVER, np.float32)
            wide[:, theirs], limits[theirs] = scores[:, ours], cutoffs[ours]
            wanted = {self.names[column] for column in ours}
            found = model.passages(document, limits, wide)
            yield from (passage for passage in found if passage.topic in wanted)
