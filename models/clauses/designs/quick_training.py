"""Correct the first guess with a project's labels, in seconds and without torch."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from models.clauses.compact import pack
from models.clauses.cutoffs import curve
from models.clauses.designs.quick import CORRECTION, GUESS, NEW, OWN_TERMS, FirstGuess
from models.clauses.features import Features
from models.clauses.interface import RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.lesson import Lesson, Trained
from models.clauses.meaning import Meaning, unit
from models.clauses.model import STARTER, load_clause_model, starter_meaning
from models.tagging.folder import read_folder
from models.tagging.logistic import fit_correction

_POOL = 50_000
"""Sentences that stand for the project's contracts. Beyond them, only labelled ones are kept."""
_BACKGROUND = 3000
_BACKGROUND_WEIGHT = 1.0
_NEW_PENALTY, _KNOWN_PENALTY = 0.05, 0.3
_BY_DEFINITION = (6.0, 9.0, 1.5, -9.0)
_WITH_EXAMPLES = (4.0, 3.0, 1.0, -10.5)
"""The logit's weights for the likeness of words, of meaning and of the heading's meaning, and its bias."""
_LIKENESS_TO_EXAMPLES = 9.0
_TAIL = 1.0


def train(lesson: Lesson, base: str) -> Trained:
    starter, guess = load_clause_model(), first_guess(lesson.topics)
    taught = [*lesson.labelled, *_examples(lesson.topics)]
    inputs, first, labels, in_pool = _rows(lesson, taught, guess)
    weights, curves = np.zeros((inputs.shape[1], len(lesson.topics)), np.float32), []
    for column, (topic, known) in enumerate(zip(lesson.topics, guess.columns, strict=True)):
        lesson.tell(0.7 + 0.3 * column / len(lesson.topics), f"Learning {topic.name}")
        weights[:, column] = correction(inputs, first[:, column], labels[:, column], known != NEW, lesson.seed)
        scores = expit(first[:, column] + inputs @ weights[:, column])
        curves.append(starter.curves[known] if known != NEW else expected_curve(scores[in_pool]))
    files = guess.starter_files | lesson.terms.files(OWN_TERMS)
    files[GUESS] = pack({"columns": guess.columns, "weights": guess.weights, "bias": guess.bias})
    files[CORRECTION] = pack({"weights": weights[:-1], "bias": weights[-1]})
    return Trained(files, np.array(curves))


def first_guess(topics: Sequence[Topic]) -> FirstGuess:
    manifest, files = read_folder(STARTER)
    names = {name.casefold(): column for column, name in enumerate(manifest.labels)}
    columns = np.array([names.get(" ".join(topic.name.casefold().split()), NEW) for topic in topics])
    meaning = starter_meaning()
    needed = {name: files[name] for name in sorted(files) if not name.startswith("cutoffs.")}
    weights, bias = zip(*(_described(topic, meaning) for topic in topics), strict=True)
    return FirstGuess(
        needed if (columns != NEW).any() else meaning.files(),
        columns,
        np.array(weights, np.float32).T * (columns == NEW),
        np.array(bias, np.float32) * (columns == NEW),
    )


def _described(topic: Topic, meaning: Meaning) -> tuple[np.ndarray, float]:
    """Weights for `cues`, and a bias. The examples lend only their meaning, as their words may be a client's."""
    words = meaning.terms.read([f"{topic.name}. {topic.name}. {topic.definition}"])
    by_words, by_meaning, by_heading, bias = _WITH_EXAMPLES if topic.examples else _BY_DEFINITION
    defined = meaning.of(words)[0]
    shown = unit(meaning.of(meaning.terms.read(topic.examples)).sum(axis=0, keepdims=True))[0]
    keywords = meaning.terms.word_weights(words).toarray()[0]
    weights = [by_words * keywords, by_meaning * defined + _LIKENESS_TO_EXAMPLES * shown, by_heading * defined]
    return np.concatenate(weights), bias


def _examples(topics: Sequence[Topic]) -> list[Labelled]:
    return [
        Labelled(ClauseDocument.of([example]), np.where(np.arange(len(topics)) == column, RELEVANT, UNKNOWN)[None], "")
        for column, topic in enumerate(topics)
        for example in topic.examples
    ]


def _rows(
    lesson: Lesson, taught: Sequence[Labelled], guess: FirstGuess
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """Inputs that end in a column of ones, first guesses, labels, and which rows are the pool's."""
    order = np.random.default_rng(lesson.seed).permutation(len(lesson.labelled))
    pooled = set(order[np.cumsum(lesson.sizes[order]) - lesson.sizes[order] < _POOL].tolist())
    inputs, first, labels, in_pool = [], [], [], []
    nothing = Labelled(ClauseDocument.of([""]), np.full((1, len(lesson.topics)), UNKNOWN), "")
    for number, one in enumerate([*taught, nothing]):
        kept = (one.labels != UNKNOWN).any(axis=1) | (number in pooled)
        if kept.any() or not inputs:
            lesson.tell(0.7 * number / (len(taught) + 1), "Reading the contracts")
            features = Features(one.document, lesson.terms, guess.meaning)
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
    background = np.random.default_rng(seed).permutation(np.flatnonzero(labels == UNKNOWN))[:_BACKGROUND]
    rows = np.concatenate([labelled, background])
    targets = np.concatenate([labels[labelled] == RELEVANT, known * expit(first[background])])
    shares = np.where(labels[rows] == UNKNOWN, _BACKGROUND_WEIGHT, 1)
    chosen = inputs[rows]
    # A term that no labelled sentence holds gets no weight, which keeps the problem small.
    used = np.unique(inputs[labelled].indices)
    penalty = _KNOWN_PENALTY if known else _NEW_PENALTY
    weights[used] = fit_correction(chosen[:, used], targets, shares, offsets=first[rows], penalty=penalty)
    return weights


def expected_curve(scores: np.ndarray) -> np.ndarray:
    """Labels that a model chose say little of what it misses, so the pool's scores stand in for the truth."""
    scores = np.append(scores, [0.5, 0.05, 0.005])
    return curve(scores, scores**_TAIL).clip(0.001)
