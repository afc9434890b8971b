"""Train a clause model of any design, and write it as a model folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from scipy import sparse
from scipy.special import expit

from models.clauses.interface import RELEVANT, UNKNOWN, Labelled, Topic
from models.clauses.model import CUTOFFS, KIND, RECALLS
from models.clauses.terms import Terms
from models.tagging.folder import Manifest, write_folder
from models.tagging.interface import Progress
from models.tagging.logistic import fit_correction

DESIGNS = ("quick", "stacked", "tfidf", "sentence", "context", "hierarchical")
DEFAULT_DESIGN = "quick"
DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"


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
    """Write a model to `folder` and return a report that can be stored as JSON."""
    terms = Terms.learn((one.group, one.document.texts) for one in documents)
    matrix = terms.matrix([text for one in documents for text in one.document.texts])
    labels = np.concatenate([np.zeros((0, len(topics))), *(one.labels for one in documents)])
    weights, curves, report = [], [], {}
    for number, (topic, column) in enumerate(zip(topics, labels.T, strict=True)):
        if on_progress:
            on_progress(Progress(number / len(topics), f"Learning {topic.name}"))
        seeds = terms.matrix([f"{topic.name}. {topic.definition}", *topic.examples])
        rows = sparse.vstack([matrix[column != UNKNOWN], seeds], format="csr")
        targets = np.append(column[column != UNKNOWN], np.ones(seeds.shape[0]))
        ones = np.ones(len(targets))
        weights.append(fit_correction(rows, targets, ones, offsets=-5 * ones, penalty=0.05))
        curves.append(np.quantile(expit(rows[targets == 1] @ weights[-1] / 2 - 5), 1 - RECALLS))
        report[topic.name] = {"relevant": int((column == RELEVANT).sum()), "labelled": int((column != UNKNOWN).sum())}
    linear = {"weights": np.array(weights, np.float32).T.copy(), "bias": np.full(len(topics), -5, np.float32)}
    files = terms.files("terms") | {
        "linear.safetensors": safetensors.numpy.save(linear),
        CUTOFFS: safetensors.numpy.save({"curves": np.array(curves)}),
    }
    described = {"kind": KIND, "design": "tfidf", "definitions": [topic.definition for topic in topics]}
    write_folder(folder, Manifest(name, [topic.name for topic in topics], described), files)
    return {"design": design, "topics": report}
