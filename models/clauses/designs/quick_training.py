"""Correct the first guess with a project's labels, in seconds and without torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from models.clauses.calibration import fit_intercept, new_topic_offset
from models.clauses.compact import pack
from models.clauses.cutoffs import curve
from models.clauses.definitions import describe
from models.clauses.designs.quick import CORRECTION, GUESS, NEW, OWN_TERMS, STARTER_FILE, FirstGuess
from models.clauses.features import Features
from models.clauses.interface import RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.keywords import Keywords
from models.clauses.model import STARTER, load_clause_model, starter_embeddings
from models.clauses.training_set import ClauseTrainingSet, TrainedDesign
from models.folder import read_folder
from models.tagging.logistic import fit_correction

_POOL = 50_000
"""Sentences that stand for the project's contracts. Beyond them, only labelled ones are kept."""
_BACKGROUND = 3000
_UNKNOWN_WEIGHT = 0.04
"""Of each sentence without a label, so that the relevant ones among them are not learnt as irrelevant."""
_NEW_PENALTY = 0.03
_KNOWN_PENALTY = 1.0
_COVERAGE_WEIGHT, _SHAPE_WEIGHTS = 9.6, (-1.2, 0.33, 0.0)
"""In a new topic's first guess: see `definitions`."""
_SHAPE_SCALE = 0.5
_TRUST, _PIVOT = 0.75, -5.0
"""Once a new topic has answers, its first guess shrinks towards this logit."""
_IN_EVERY_SENTENCE = 0.9
"""An input that this share of the sentences hold is no term, but a part of their meaning or shape."""
_FOLDS = 5
_LEAST_ANSWERS = 10
"""For a topic that the starter knows, before cross-validation may prefer the correction."""
_LOWEST_CUTOFF = 0.004
_WITHOUT_EVIDENCE = (0.5, 0.05, 0.005)
"""Scores that give a topic its cut-offs before there is any contract."""


def train(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Fit each topic by itself. One that the starter knows keeps its cut-offs, and a new one is calibrated."""
    starter = load_clause_model()
    guess = first_guess(data.topics)
    inputs, first, labels, in_pool = _rows(data, [*data.labelled, *_examples(data.topics)], guess)
    usual = np.bincount(inputs.indices, minlength=inputs.shape[1]) / max(1, len(labels))
    weights = np.zeros((inputs.shape[1], len(data.topics)), np.float32)
    slopes, offsets = np.ones(len(data.topics), np.float32), starter.offsets[guess.columns]
    curves, improved = [], []
    for column, (topic, known) in enumerate(zip(data.topics, guess.columns, strict=True)):
        data.progress(0.7 + 0.3 * column / len(data.topics), f"Learning {topic.name}")
        guessed, answers = first[:, column], labels[:, column]
        trust = _TRUST if known == NEW and (answers != UNKNOWN).any() else 1
        learner = _Corrector(inputs, _PIVOT + trust * (guessed - _PIVOT), usual, known != NEW, data.seed)
        weights[:, column], held_out = learner.fit(answers), learner.held_out_logits(answers)
        relevant = answers[answers != UNKNOWN] == RELEVANT
        if known == NEW:
            intercept = fit_intercept(held_out, relevant)
            slopes[column], offsets[column] = trust, new_topic_offset(relevant.sum())
            weights[-1, column] += intercept + (1 - trust) * _PIVOT
            unread = (slopes[column] * guessed + inputs @ weights[:, column])[in_pool & (answers == UNKNOWN)]
            curves.append(expected_curve(unread, held_out[relevant] + intercept))
        else:
            curves.append(starter.curves[known])
        if known == NEW or _predicts_better(held_out, guessed[answers != UNKNOWN], relevant):
            improved.append(topic.name)
    files = {STARTER_FILE + name: content for name, content in guess.starter_files.items()}
    files |= data.terms.files(OWN_TERMS) | replace(guess.keywords, weights=guess.keywords.weights * slopes).files()
    by_terms, by_shape, (bias,) = np.split(weights, [-1 - len(guess.shapes), -1])
    shapes = guess.shapes * slopes + _SHAPE_SCALE * by_shape
    files[GUESS] = pack({"columns": guess.columns, "described": guess.described * slopes, "shapes": shapes})
    files[CORRECTION] = pack({"weights": by_terms, "bias": bias})
    return TrainedDesign(files, np.array(curves), offsets, improved)


def _predicts_better(logits: np.ndarray, rival: np.ndarray, relevant: np.ndarray) -> bool:
    ours, theirs = (np.logaddexp(0, np.where(relevant, -one, one)).sum() for one in (logits, rival))
    return len(relevant) >= _LEAST_ANSWERS and ours < theirs


def first_guess(topics: Sequence[Topic]) -> FirstGuess:
    """Set up the scores that topics have before any label: the starter's, or their definitions'."""
    manifest, files = read_folder(STARTER)
    names = {name.casefold(): column for column, name in enumerate(manifest.labels)}
    columns = np.array([names.get(" ".join(topic.name.casefold().split()), NEW) for topic in topics])
    embeddings = starter_embeddings()
    needed = {name: files[name] for name in sorted(files) if not name.startswith("cutoffs.")}
    borrowed = needed if (columns != NEW).any() else embeddings.files()
    new = columns == NEW
    wordings = [f"{topic.name} {topic.definition}" if is_new else "" for topic, is_new in zip(topics, new, strict=True)]
    keywords = Keywords.of(wordings, embeddings)
    keywords = replace(keywords, weights=_COVERAGE_WEIGHT * keywords.weights)
    shapes = np.outer(_SHAPE_WEIGHTS, new).astype(np.float32)
    return FirstGuess(borrowed, keywords, columns, describe(topics, embeddings), shapes)


def _examples(topics: Sequence[Topic]) -> list[Labelled]:
    return [
        Labelled(ClauseDocument.of([example]), np.where(np.arange(len(topics)) == column, RELEVANT, UNKNOWN)[None], "")
        for column, topic in enumerate(topics)
        for example in topic.examples
    ]


def _rows(
    data: ClauseTrainingSet, taught: Sequence[Labelled], guess: FirstGuess
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """Inputs that end in the shapes and a column of ones, first guesses, labels, and which rows are the pool's."""
    order = np.random.default_rng(data.seed).permutation(len(data.labelled))
    pooled = set(order[np.cumsum(data.sizes[order]) - data.sizes[order] < _POOL].tolist())
    inputs: list[sparse.csr_array] = []
    first, labels, in_pool = [], [], []
    nothing = Labelled(ClauseDocument.of([""]), np.full((1, len(data.topics)), UNKNOWN), "")
    for number, one in enumerate([*taught, nothing]):
        kept = (one.labels != UNKNOWN).any(axis=1) | (number in pooled)
        if kept.any() or not inputs:
            data.progress(0.7 * number / (len(taught) + 1), "Reading the contracts")
            features = Features(one.document, data.terms, guess.embeddings)
            inputs.append(sparse.hstack([features.wide(), _SHAPE_SCALE * features.shapes()], format="csr")[kept])
            first.append(guess.logits(features)[kept])
            labels.append(one.labels[kept])
            in_pool += [number in pooled] * kept.sum()
    ones = sparse.csr_array(np.ones((len(in_pool), 1), np.float32))
    wide = sparse.hstack([sparse.vstack(inputs, format="csr"), ones], format="csr")
    return wide, np.concatenate(first), np.concatenate(labels), np.array(in_pool, bool)


@dataclass(frozen=True)
class _Corrector:
    """Fits one topic's correction to its first guess."""

    inputs: sparse.csr_array
    first: np.ndarray
    usual: np.ndarray
    """The share of all sentences that hold each term."""
    known: bool
    seed: int

    def fit(self, labels: np.ndarray, left_out: np.ndarray | None = None) -> np.ndarray:
        """Return the weights. Unlabelled sentences keep the starter's score, or count as probably irrelevant."""
        weights = np.zeros(self.inputs.shape[1], np.float32)
        labelled = np.setdiff1d(np.flatnonzero(labels != UNKNOWN), [] if left_out is None else left_out)
        if not len(labelled):
            return weights
        unknown = np.flatnonzero(labels == UNKNOWN)
        background = np.random.default_rng(self.seed).permutation(unknown)[:_BACKGROUND]
        rows = np.concatenate([labelled, background])
        targets = np.concatenate([labels[labelled] == RELEVANT, self.known * expit(self.first[background])])
        shares = np.where(labels[rows] == UNKNOWN, _UNKNOWN_WEIGHT * max(1, len(unknown) / _BACKGROUND), 1)
        # A term that no labelled sentence holds gets no weight, which keeps the problem small.
        used = np.unique(self.inputs[labelled].indices)
        scales = np.ones(len(used)) if self.known else self._scales(labelled[labels[labelled] == RELEVANT], used)
        chosen = self.inputs[rows][:, used] @ sparse.diags_array(scales)
        penalty = _KNOWN_PENALTY if self.known else _NEW_PENALTY
        weights[used] = scales * fit_correction(chosen, targets, shares, offsets=self.first[rows], penalty=penalty)
        return weights

    def _scales(self, relevant: np.ndarray, used: np.ndarray) -> np.ndarray:
        """Free the terms that relevant sentences hold unusually often from some of the penalty (Wang and Manning)."""
        held = np.bincount(self.inputs[relevant].indices, minlength=len(self.usual))[used]
        ratios = np.log((1 + held) / (1 + len(relevant) * self.usual[used])).clip(0)
        return np.where(self.usual[used] > _IN_EVERY_SENTENCE, 1, (1 + ratios) / 2)

    def held_out_logits(self, labels: np.ndarray) -> np.ndarray:
        """Score each labelled sentence with a correction that did not learn it. Neighbours share a fold."""
        folds = filter(len, np.array_split(np.flatnonzero(labels != UNKNOWN), _FOLDS))
        logits = (self.first[rows] + self.inputs[rows] @ self.fit(labels, rows) for rows in folds)
        return np.concatenate([self.first[:0], *logits])


def expected_curve(unread: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Estimate a new topic's cut-off at each recall.

    Labels that a model chose say little of what it misses, so each unread sentence counts by its own chance.
    """
    chances = np.append(expit(unread), _WITHOUT_EVIDENCE)
    weights = np.append(chances, np.ones(len(found)))
    return curve(np.append(chances, expit(found)), weights).clip(_LOWEST_CUTOFF)
