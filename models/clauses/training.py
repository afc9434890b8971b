"""Train a clause model of any design, and write it as a model folder."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from models.clauses.interface import RELEVANT, UNKNOWN, Labelled, Topic
from models.clauses.model import save_clause_model
from models.clauses.training_set import ClauseTrainingSet
from models.folder import ModelError
from models.tagging.interface import Progress

_TRAINERS = {
    "quick": "quick_training:train",
    "stacked": "stacked_training:train",
    "tfidf": "tfidf_training:train",
    "sentence": "transformer_training:train_sentence",
    "context": "transformer_training:train_context",
    "hierarchical": "hierarchical_training:train",
}
"""In `models.clauses.designs`. Each takes the training set and the base encoder's name."""
DESIGNS = tuple(_TRAINERS)
DEFAULT_DESIGN = "quick"
DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_LEAST_GROUPS = 2


def train_clause_model(
    documents: Sequence[Labelled],
    topics: Sequence[Topic],
    folder: Path,
    *,
    name: str,
    design: str = DEFAULT_DESIGN,
    base: str | None = None,
    seed: int = 0,
    on_progress: Callable[[Progress], None] | None = None,
) -> dict[str, Any]:
    """Write a model to `folder` and return a report that can be stored as JSON.

    An exception raised by `on_progress` aborts the run, and no model is written.
    """
    began = time.process_time()

    def progress(done: float, message: str) -> None:
        if on_progress:
            on_progress(Progress(done, message))

    _check(documents, topics, design)
    data = ClauseTrainingSet([one for one in documents if len(one.document.sentences)], topics, seed, progress)
    with _repeatable(design, seed):
        trained = resolve_name(f"models.clauses.designs.{_TRAINERS[design]}")(data, base or DEFAULT_BASE)
    progress(1.0, "Saving the model")
    save_clause_model(folder, name, design, topics, trained)
    counts = {
        topic.name: {"relevant": int((labels == RELEVANT).sum()), "labelled": int((labels != UNKNOWN).sum())}
        for topic, labels in zip(topics, data.labels.T, strict=True)
    }
    return {
        "design": design,
        "topics": counts,
        "improved": list(counts if trained.improved is None else trained.improved),
        "cpu_seconds": time.process_time() - began,
    }


def _repeatable(design: str, seed: int) -> AbstractContextManager:
    if design in ("quick", "tfidf"):
        return threadpool_limits(1)
    from models.tagging.preparation import reproducible

    return reproducible(seed, 1)


def _check(documents: Sequence[Labelled], topics: Sequence[Topic], design: str) -> None:
    if design not in DESIGNS:
        raise ModelError(f"There is no clause design named {design!r}. Choose from {', '.join(DESIGNS)}.")
    if not topics or len({topic.name for topic in topics}) < len(topics):
        raise ModelError("A clause model needs at least one topic, and a different name for each.")
    if any(one.labels.shape != (len(one.document.sentences), len(topics)) for one in documents):
        raise ValueError("A document's labels must have a row for each sentence and a column for each topic.")
    for column, topic in enumerate(topics if design != DEFAULT_DESIGN else ()):
        if len({one.group for one in documents if (one.labels[:, column] == RELEVANT).any()}) < _LEAST_GROUPS:
            raise ModelError(
                f"The {design} design learns from labels alone, and {topic.name} has no relevant sentences in "
                f"{_LEAST_GROUPS} different contracts yet. Label more, or use the {DEFAULT_DESIGN} design."
            )
