"""Train the stacked design: two first readers on each fold, and a second reader on what they say of unseen text."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.svm import LinearSVC

from models.clauses.compact import pack, pack_several
from models.clauses.cutoffs import held_out_curves
from models.clauses.definitions import describe
from models.clauses.designs.judge_training import train_judges
from models.clauses.designs.phrases import phrase_logits
from models.clauses.designs.phrases_training import PhraseTrainer
from models.clauses.designs.stacked import LINEAR
from models.clauses.features import Features
from models.clauses.lesson import Lesson, Trained
from models.clauses.meaning import Meaning
from models.clauses.model import starter_meaning

_MOST_IRRELEVANT = 70_000
_MARGIN_SCALE = 5
"""Brings a support vector machine's margins near to logits."""
_LEAST_CHANCE = 0.05


class FirstReaders(NamedTuple):
    linear: np.ndarray
    """The folds' mean weights, with the biases as the last row."""
    networks: list[dict[str, np.ndarray]]
    held_out: np.ndarray
    """Sentences by topics by readers, each from the fold that did not see it."""


def train(lesson: Lesson, base: str) -> Trained:
    return train_on(lesson, starter_meaning())


def train_on(lesson: Lesson, meaning: Meaning) -> Trained:
    features = [Features(document, lesson.terms, meaning) for document in lesson.documents]
    first = train_first_readers(lesson, features)
    lesson.tell(0.9, "Weighing sentences against their contracts")
    described = describe([replace(topic, examples=()) for topic in lesson.topics], meaning)
    judges, held_out = train_judges(lesson, features, first.held_out, described)
    files = {
        **meaning.files(),
        **lesson.terms.files("terms"),
        LINEAR: pack({"weights": first.linear[:-1], "bias": first.linear[-1], "described": described}),
        **pack_several(first.networks, "phrases"),
        **pack_several(judges, "judge"),
    }
    return Trained(files, held_out_curves(expit(held_out), lesson.targets > 0))


def train_first_readers(lesson: Lesson, features: Sequence[Features]) -> FirstReaders:
    wide = sparse.vstack([one.wide() for one in features], format="csr")
    trainer = PhraseTrainer(lesson, features)
    held_out = np.zeros((*lesson.labels.shape, 2), np.float32)
    linears, networks = [], []
    for fold in lesson.folds:

        def tell(done: float, fold: int = fold) -> None:
            lesson.tell(0.05 + 0.85 * (fold + done) / len(lesson.folds), f"Training part {fold + 1}")

        tell(0)
        seen = lesson.fold != fold
        linears.append(_fit_linear(lesson, wide, lesson.subsample(np.flatnonzero(seen), _MOST_IRRELEVANT)))
        margins = wide @ linears[-1][:-1] + linears[-1][-1]
        doubtful = (2 * expit(margins.max(axis=1) + 2)).clip(_LEAST_CHANCE, 1)
        networks.append(trainer.fit(seen * np.maximum(doubtful, lesson.targets.max(axis=1)), lesson.seed + fold, tell))
        held_out[~seen, :, 0] = margins[~seen]
        for one, rows, unseen in zip(features, lesson.by_document(held_out), lesson.by_document(~seen), strict=True):
            if unseen[0]:
                rows[..., 1] = phrase_logits(networks[-1:], one)
    return FirstReaders(np.mean(linears, axis=0), networks, held_out)


def _fit_linear(lesson: Lesson, wide: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    inputs = wide[rows].astype(np.float64)
    fitted = np.zeros((wide.shape[1] + 1, len(lesson.topics)), np.float32)
    fitted[-1] = -1
    for column, (targets, weights) in enumerate(zip(lesson.targets[rows].T, lesson.weights[rows].T, strict=True)):
        if 0 < targets.sum() < len(targets):
            machine = LinearSVC(C=0.5, dual=True, tol=0.1, max_iter=30, random_state=lesson.seed)
            with warnings.catch_warnings(action="ignore"):  # It is stopped early on purpose.
                machine.fit(inputs, targets, weights)
            fitted[:, column] = np.append(machine.coef_, machine.intercept_)
    return _MARGIN_SCALE * fitted
