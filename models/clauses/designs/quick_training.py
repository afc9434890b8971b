"""Correct the first guess with a project's labels, in seconds and without torch."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from models.clauses.compact import pack
from models.clauses.cutoffs import curve
from models.clauses.definitions import describe
from models.clauses.designs.quick import CORRECTION, GUESS, NEW, OWN_TERMS, FirstGuess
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
_NEW_PENALTY, _KNOWN_PENALTY = 0.05, 1.0
_LOWEST_CUTOFF = 0.001
_WITHOUT_EVIDENCE = (0.5, 0.05, 0.005)
"""Scores that give a topic its cut-offs before there is any contract."""


def train(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    starter, guess = load_clause_model(), first_guess(data.topics)
    taught = [*data.labelled, *_examples(data.topics)]
    inputs, first, labels, in_pool = _rows(data, taught, guess)
    weights, curves = np.zeros((inputs.shape[1], len(data.topics)), np.float32), []
    for column, (topic, known) in enumerate(zip(data.topics, guess.columns, strict=True)):
        data.progress(0.7 + 0.3 * column / len(data.topics), f"Learning {topic.name}")
        guessed, answers = first[:, column], labels[:, column]
        weights[:, column] = correction(inputs, guessed, answers, known != NEW, data.seed)
        change = inputs @ weights[:, column]
        if known == NEW:
            unread = (guessed + change)[in_pool & (answers == UNKNOWN)]
            curves.append(expected_curve(unread, held_out_logits(inputs, guessed, answers, data.seed)))
        else:
            curves.append(moved_curve(starter.curves[known], guessed[in_pool], change[in_pool]))
    files = guess.starter_files | data.terms.files(OWN_TERMS)
    files[GUESS] = pack({"columns": guess.columns, "described": guess.described})
    files[CORRECTION] = pack({"weights": weights[:-1], "bias": weights[-1]})
    return TrainedDesign(files, np.array(curves))


def first_guess(topics: Sequence[Topic]) -> FirstGuess:
    manifest, files = read_folder(STARTER)
    names = {name.casefold(): column for column, name in enumerate(manifest.labels)}
    columns = np.array([names.get(" ".join(topic.name.casefold().split()), NEW) for topic in topics])
    embeddings = starter_embeddings()
    needed = {name: files[name] for name in sorted(files) if not name.startswith("cutoffs.")}
    return FirstGuess(needed if (columns != NEW).any() else embeddings.files(), columns, describe(topics, embeddings))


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
    """One topic's weights. Sentences without a label keep the starter's opinion, or count as probably irrelevant."""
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


def held_out_logits(inputs: sparse.csr_array, first: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Each relevant sentence's logit from a correction that did not learn it. Rows are halved in document order."""
    relevant = np.flatnonzero(labels == RELEVANT)
    if not len(relevant):
        return np.zeros(0)
    early, logits = np.arange(len(labels)) < relevant[len(relevant) // 2], []
    for unseen in (early, ~early):
        weights = correction(inputs, first, np.where(unseen, UNKNOWN, labels), False, seed)
        logits.append(first[rows := relevant[unseen[relevant]]] + inputs[rows] @ weights)
    return np.concatenate(logits)


def expected_curve(unread: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Labels that a model chose say little of what it misses, so each unread sentence counts by its own rng."""
    chances = np.append(expit(unread), _WITHOUT_EVIDENCE)
    weights = np.append(chances, np.ones(len(found)))
    return curve(np.append(chances, expit(found)), weights).clip(_LOWEST_CUTOFF)


def moved_curve(starter: np.ndarray, guessed: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Where labels have lowered the likely sentences' scores, the starter's cut-offs fall with them."""
    chances = expit(guessed)
    return expit(logit(starter) + min(0, chances @ change / (1 + chances.sum())))
