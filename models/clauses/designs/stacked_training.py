"""Train the stacked design: base models on each fold, and a meta-learner on their out-of-fold scores."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.svm import LinearSVC

from models.clauses.calibration import fit_offsets
from models.clauses.compact import pack, pack_several
from models.clauses.cutoffs import held_out_curves
from models.clauses.definitions import describe
from models.clauses.designs.evidence import gather
from models.clauses.designs.meta_learner_training import train_meta_learners
from models.clauses.designs.patterns import TopicPatterns
from models.clauses.designs.phrases import phrase_logits
from models.clauses.designs.phrases_training import PhraseTrainer
from models.clauses.designs.stacked import LINEAR
from models.clauses.embeddings import StaticEmbeddings
from models.clauses.features import Features
from models.clauses.model import starter_embeddings
from models.clauses.training_set import ClauseTrainingSet, TrainedDesign

_MOST_IRRELEVANT = 70_000
_MARGIN_SCALE = 5
"""Brings a support vector machine's margins near to logits."""
_LEAST_CHANCE = 0.05


class BaseModels(NamedTuple):
    linear: np.ndarray
    """The folds' mean weights, with the biases as the last row."""
    networks: list[dict[str, np.ndarray]]
    held_out: np.ndarray
    """Sentences by topics by models, each from the fold that did not see it."""


def train(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Train on the starter's word vectors, with no patterns."""
    return train_on(data, starter_embeddings(), TopicPatterns())


def train_on(data: ClauseTrainingSet, embeddings: StaticEmbeddings, patterns: TopicPatterns) -> TrainedDesign:
    """Train with these word vectors and patterns, as the starter's builder does."""
    features = [Features(document, data.terms, embeddings) for document in data.documents]
    first = train_base_models(data, features)
    data.progress(0.9, "Weighing sentences against their contracts")
    described = describe([replace(topic, examples=()) for topic in data.topics], embeddings)
    evidence = partial(gather, described=described, patterns=patterns)
    meta_learners, held_out = train_meta_learners(data, features, first.held_out, evidence)
    files = {
        **embeddings.files(),
        **patterns.files(),
        **data.terms.files("terms"),
        LINEAR: pack({"weights": first.linear[:-1], "bias": first.linear[-1], "described": described}),
        **pack_several(first.networks, "phrases"),
        **pack_several(meta_learners, "judge"),
    }
    offsets = fit_offsets(data.by_document(held_out), data.by_document(data.targets > 0))
    return TrainedDesign(files, held_out_curves(expit(held_out), data.targets > 0), offsets)


def train_base_models(data: ClauseTrainingSet, features: Sequence[Features]) -> BaseModels:
    """Fit the linear model and the phrase network on each fold."""
    wide = sparse.vstack([one.wide() for one in features], format="csr")
    trainer = PhraseTrainer(data, features)
    held_out = np.zeros((*data.labels.shape, 2), np.float32)
    linears, networks = [], []
    for fold in data.folds:

        def progress(done: float, fold: int = fold) -> None:
            data.progress(0.05 + 0.85 * (fold + done) / len(data.folds), f"Training part {fold + 1}")

        progress(0)
        seen = data.fold != fold
        linears.append(_fit_linear(data, wide, data.subsample(np.flatnonzero(seen), _MOST_IRRELEVANT)))
        margins = wide @ linears[-1][:-1] + linears[-1][-1]
        doubtful = (2 * expit(margins.max(axis=1) + 2)).clip(_LEAST_CHANCE, 1)
        networks.append(trainer.fit(seen * np.maximum(doubtful, data.targets.max(axis=1)), data.seed + fold, progress))
        held_out[~seen, :, 0] = margins[~seen]
        for one, rows, unseen in zip(features, data.by_document(held_out), data.by_document(~seen), strict=True):
            if unseen[0]:
                rows[..., 1] = phrase_logits(networks[-1:], one)
    return BaseModels(np.mean(linears, axis=0), networks, held_out)


def _fit_linear(data: ClauseTrainingSet, wide: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    inputs = wide[rows].astype(np.float64)
    fitted = np.zeros((wide.shape[1] + 1, len(data.topics)), np.float32)
    fitted[-1] = -1
    for column, (targets, weights) in enumerate(zip(data.targets[rows].T, data.weights[rows].T, strict=True)):
        if 0 < targets.sum() < len(targets):
            machine = LinearSVC(C=0.5, dual=True, tol=0.1, max_iter=30, random_state=data.seed)
            with warnings.catch_warnings(action="ignore"):  # It is stopped early on purpose.
                machine.fit(inputs, targets, weights)
            fitted[:, column] = np.append(machine.coef_, machine.intercept_)
    return _MARGIN_SCALE * fitted
