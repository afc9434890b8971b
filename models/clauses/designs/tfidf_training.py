"""Train a logistic regression for each topic."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from models.clauses.compact import pack
from models.clauses.cutoffs import held_out_curves
from models.clauses.designs.tfidf import LINEAR
from models.clauses.lesson import Lesson, Trained
from models.tagging.logistic import fit_correction

_MOST_IRRELEVANT = 25_000
_PENALTY = 0.03
_START = -6.0


def train(lesson: Lesson, base: str) -> Trained:
    """Twice: without the first fold, to set the cut-offs on it, and then on everything."""
    matrix, unseen = lesson.terms.matrix(lesson.texts), lesson.fold == 0
    trial = fit_regressions(lesson, matrix, ~unseen, (0, 0.5))
    curves = held_out_curves(expit(matrix[unseen] @ trial[:-1] + trial[-1]), lesson.targets[unseen] > 0)
    return Trained(linear_files(lesson, fit_regressions(lesson, matrix, np.ones_like(unseen), (0.5, 1))), curves)


def linear_files(lesson: Lesson, weights: np.ndarray) -> dict[str, bytes]:
    return lesson.terms.files("terms") | {LINEAR: pack({"weights": weights[:-1], "bias": weights[-1]})}


def fit_regressions(
    lesson: Lesson, matrix: sparse.csr_array, seen: np.ndarray, span: tuple[float, float]
) -> np.ndarray:
    """Terms by topics, with the biases as the last row. `span` is this step's part of the progress."""
    rows = lesson.subsample(np.flatnonzero(seen), _MOST_IRRELEVANT)
    inputs = sparse.hstack([matrix[rows], np.ones((len(rows), 1))], format="csr")
    fitted, offsets = [], np.full(len(rows), _START)
    for column, topic in enumerate(lesson.topics):
        lesson.tell(span[0] + (span[1] - span[0]) * column / len(lesson.topics), f"Weighing words for {topic.name}")
        targets, weights = lesson.targets[rows, column], lesson.weights[rows, column]
        fitted.append(fit_correction(inputs, targets, weights, offsets=offsets, penalty=_PENALTY))
        fitted[-1][-1] += _START
    return np.array(fitted, np.float32).T
