"""Correct the first guess with a project's labels, in seconds and without torch."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from models.clauses.calibration import platt_scaling
from models.clauses.compact import pack
from models.clauses.cutoffs import curve
from models.clauses.definitions import describe
from models.clauses.designs.quick import CORRECTION, GUESS, NEW, OWN_TERMS, STARTER_FILE, FirstGuess
from models.clauses.features import Features
from models.clauses.interface import RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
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
_FRAGMENT_LOGIT = -3.0
_NEW_OFFSET = 1.75
"""Above the starter's, since a contract's best passage on a new topic is less often its only chance."""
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
    weights = np.zeros((inputs.shape[1], len(data.topics)), np.float32)
    slopes = np.ones(len(data.topics), np.float32)
    curves, improved = [], []
    for column, (topic, known) in enumerate(zip(data.topics, guess.columns, strict=True)):
        data.progress(0.7 + 0.3 * column / len(data.topics), f"Learning {topic.name}")
        guessed, answers = first[:, column], labels[:, column]
        weights[:, column] = correction(inputs, guessed, answers, known != NEW, data.seed)
        held_out = held_out_logits(inputs, guessed, answers, known != NEW, data.seed)
        relevant = answers[answers != UNKNOWN] == RELEVANT
        if known == NEW:
            slopes[column], intercept = platt_scaling(held_out, relevant)
            weights[:, column] *= slopes[column]
            weights[-1, column] += intercept
            unread = (slopes[column] * guessed + inputs @ weights[:, column])[in_pool & (answers == UNKNOWN)]
            curves.append(expected_curve(unread, slopes[column] * held_out[relevant] + intercept))
        else:
            curves.append(starter.curves[known])
        if known == NEW or _predicts_better(held_out, guessed[answers != UNKNOWN], relevant):
            improved.append(topic.name)
    files = {STARTER_FILE + name: content for name, content in guess.starter_files.items()}
    files |= data.terms.files(OWN_TERMS)
    scaled = {"described": guess.described * slopes, "fragments": guess.fragments * slopes}
    files[GUESS] = pack({"columns": guess.columns} | scaled)
    files[CORRECTION] = pack({"weights": weights[:-1], "bias": weights[-1]})
    offsets = np.where(guess.columns == NEW, _NEW_OFFSET, starter.offsets[guess.columns])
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
    return FirstGuess(borrowed, columns, describe(topics, embeddings), _FRAGMENT_LOGIT)


def _examples(topics: Sequence[Topic]) -> list[Labelled]:
    return [
        Labelled(ClauseDocument.of([example]), np.where(np.arange(len(topics)) == column, RELEVANT, UNKNOWN)[None], "")
        for column, topic in enumerate(topics)
        for example in topic.examples
    ]


def _rows(
    data: ClauseTrainingSet, taught: Sequence[Labelled], guess: FirstGuess
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """Inputs that end in a column of ones, first guesses, labels, and which rows are the pool's."""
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
            inputs.append(features.wide()[kept])
            first.append(guess.logits(features)[kept])
            labels.append(one.labels[kept])
            in_pool += [number in pooled] * kept.sum()
    ones = sparse.csr_array(np.ones((len(in_pool), 1), np.float32))
    wide = sparse.hstack([sparse.vstack(inputs, format="csr"), ones], format="csr")
    return wide, np.concatenate(first), np.concatenate(labels), np.array(in_pool, bool)


def correction(inputs: sparse.csr_array, first: np.ndarray, labels: np.ndarray, known: bool, seed: int) -> np.ndarray:
    """Fit one topic's weights. Unlabelled sentences keep the starter's score, or count as probably irrelevant."""
    weights = np.zeros(inputs.shape[1], np.float32)
    labelled = np.flatnonzero(labels != UNKNOWN)
    if not len(labelled):
        return weights
    unknown = np.flatnonzero(labels == UNKNOWN)
    background = np.random.default_rng(seed).permutation(unknown)[:_BACKGROUND]
    rows = np.concatenate([labelled, background])
    targets = np.concatenate([labels[labelled] == RELEVANT, known * expit(first[background])])
    shares = np.where(labels[rows] == UNKNOWN, _UNKNOWN_WEIGHT * max(1, len(unknown) / _BACKGROUND), 1)
    chosen = inputs[rows]
    # A term that no labelled sentence holds gets no weight, which keeps the problem small.
    used = np.unique(inputs[labelled].indices)
    penalty = _KNOWN_PENALTY if known else _NEW_PENALTY
    weights[used] = fit_correction(chosen[:, used], targets, shares, offsets=first[rows], penalty=penalty)
    return weights


def held_out_logits(
    inputs: sparse.csr_array, first: np.ndarray, labels: np.ndarray, known: bool, seed: int
) -> np.ndarray:
    """Score each labelled sentence with a correction that did not learn it. Neighbours share a fold."""
    logits = [first[:0]]
    for rows in filter(len, np.array_split(np.flatnonzero(labels != UNKNOWN), _FOLDS)):
        kept = np.setdiff1d(np.arange(len(labels)), rows, assume_unique=True)
        logits.append(first[rows] + inputs[rows] @ correction(inputs[kept], first[kept], labels[kept], known, seed))
    return np.concatenate(logits)


def expected_curve(unread: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Estimate a new topic's cut-off at each recall.

    Labels that a model chose say little of what it misses, so each unread sentence counts by its own rng.
    """
    chances = np.append(expit(unread), _WITHOUT_EVIDENCE)
    weights = np.append(chances, np.ones(len(found)))
    return curve(np.append(chances, expit(found)), weights).clip(_LOWEST_CUTOFF)
