"""The labelled documents as the arrays that every design trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.clauses.interface import RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.terms import TermVocabulary

FOLDS = 5
_UNKNOWN_WEIGHT = 0.05
"""Nearly every sentence that nobody looked at is irrelevant, and without them a model never sees ordinary text."""


class TrainedDesign(NamedTuple):
    files: dict[str, bytes]
    curves: np.ndarray
    """Topics by recalls: see `cutoffs`."""
    offsets: np.ndarray | None = None
    """For each topic: see `calibration`."""
    improved: Sequence[str] | None = None
    """The topics on which cross-validation prefers it to the model that it began as. None where there was none."""


@dataclass(frozen=True)
class ClauseTrainingSet:
    """Rows count the sentences of all documents in turn. No document is empty."""

    labelled: Sequence[Labelled]
    topics: Sequence[Topic]
    seed: int = 0
    progress: Callable[[float, str], None] = lambda done, message: None

    @cached_property
    def documents(self) -> list[ClauseDocument]:
        return [one.document for one in self.labelled]

    @cached_property
    def texts(self) -> list[str]:
        return [text for document in self.documents for text in document.texts]

    @cached_property
    def labels(self) -> np.ndarray:
        return np.concatenate([np.zeros((0, len(self.topics)), np.int8), *(one.labels for one in self.labelled)])

    @cached_property
    def targets(self) -> np.ndarray:
        return (self.labels == RELEVANT).astype(np.float32)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.where(self.labels == UNKNOWN, _UNKNOWN_WEIGHT, 1).astype(np.float32)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(document.sentences) for document in self.documents], int)

    @cached_property
    def fold(self) -> np.ndarray:
        """Each row's fold. Groups are dealt out from the most relevant sentences down, so that every fold has some."""
        found = dict.fromkeys((one.group for one in self.labelled), 0)
        for one in self.labelled:
            found[one.group] += int((one.labels == RELEVANT).sum())
        dealt = {group: place % FOLDS for place, group in enumerate(sorted(found, key=lambda group: -found[group]))}
        return np.repeat([dealt[one.group] for one in self.labelled], self.sizes)

    @property
    def folds(self) -> range:
        return range(self.fold.max() + 1)

    @cached_property
    def terms(self) -> TermVocabulary:
        return TermVocabulary.learn((one.group, one.document.texts) for one in self.labelled)

    def by_document(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, np.cumsum(self.sizes)[:-1])

    def subsample(self, rows: np.ndarray, most_others: int) -> np.ndarray:
        """Those of these rows that are relevant to some topic or, while labels are few, have one; and some others."""
        labelled = (self.labels[rows] != UNKNOWN).any(axis=1)
        kept = self.targets[rows].any(axis=1) | (labelled & (labelled.sum() < most_others))
        others = np.random.default_rng(self.seed).permutation(rows[~kept])[:most_others]
        return np.sort(np.concatenate([rows[kept], others]))
