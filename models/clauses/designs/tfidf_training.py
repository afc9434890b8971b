"""Train a logistic regression for each topic."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from models.clauses.compact import pack
from models.clauses.cutoffs import held_out_curves
from models.clauses.designs.tfidf import LINEAR
from models.clauses.training_set import ClauseTrainingSet, TrainedDesign
from models.tagging.logistic import fit_correction

_MOST_IRRELEVANT = 25_000
_PENALTY = 0.03
_START = -6.0


def train(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Fit the regressions twice: without the first fold, to set the cut-offs on it, and then on everything."""
    matrix, unseen = data.terms.matrix(data.texts), data.fold == 0
    trial = fit_regressions(data, matrix, ~unseen, (0, 0.5))
    curves = held_out_curves(expit(matrix[unseen] @ trial[:-1] + trial[-1]), data.targets[unseen] > 0)
    return TrainedDesign(linear_files(data, fit_regressions(data, matrix, np.ones_like(unseen), (0.5, 1))), curves)


def linear_files(data: ClauseTrainingSet, weights: np.ndarray) -> dict[str, bytes]:
    """Write the regressions and their vocabulary as a model's files."""
    return data.terms.files("terms") | {LINEAR: pack({"weights": weights[:-1], "bias": weights[-1]})}


def fit_regressions(
    data: ClauseTrainingSet, matrix: sparse.csr_array, seen: np.ndarray, span: tuple[float, float]
) -> np.ndarray:
    """Fit each topic on the rows that are `seen`.

    Terms by topics, with the biases as the last row. `span` is this step's part of the progress.
    """
    rows = data.subsample(np.flatnonzero(seen), _MOST_IRRELEVANT)
    inputs = sparse.hstack([matrix[rows], np.ones((len(rows), 1))], format="csr")
    fitted, offsets = [], np.full(len(rows), _START)
    for column, topic in enumerate(data.topics):
        data.progress(span[0] + (span[1] - span[0]) * column / len(data.topics), f"Weighing words for {topic.name}")
        targets, weights = data.targets[rows, column], data.weights[rows, column]
        fitted.append(fit_correction(inputs, targets, weights, offsets=offsets, penalty=_PENALTY))
        fitted[-1][-1] += _START
    return np.array(fitted, np.float32).T
