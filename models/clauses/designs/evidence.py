"""What the whole contract says about a candidate: its neighbours, its heading and its rivals for the topic."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from models.clauses.definitions import described_logits
from models.clauses.designs.patterns import TopicPatterns
from models.clauses.features import Features, shifted

FLOOR = -7.0
"""A sentence whose base logit is below this is no candidate."""
_LOWEST = -9.0
_NEARBY = (-5, -4, -3, 3, 4, 5)


class Candidates(NamedTuple):
    """One row for each candidate, which is a sentence and a topic."""

    sentences: np.ndarray
    topics: np.ndarray
    first: np.ndarray
    """The base models' mean logit."""
    inputs: np.ndarray


def gather(readings: np.ndarray, features: Features, described: np.ndarray, patterns: TopicPatterns) -> Candidates:
    """Collect the meta-learner's inputs from the base models' logits, which are sentences by topics by models."""
    layout, size = features.layout, len(readings)
    first = readings.mean(axis=2).clip(_LOWEST)
    chance = expit(first)
    before, after = shifted(first, -1, _LOWEST), shifted(first, 1, _LOWEST)
    continues = shifted(layout.runs_on, -1)
    second_best, best = np.sort(np.pad(first, ((0, 0), (1, 0)), constant_values=_LOWEST), axis=1)[:, -2:].T
    logits = [
        first,
        before,
        after,
        np.where(continues[:, None], before, _LOWEST),
        np.where(layout.runs_on[:, None], after, _LOWEST),
        np.maximum(shifted(first, -2, _LOWEST), shifted(first, 2, _LOWEST)),
        np.max([shifted(first, by, _LOWEST) for by in _NEARBY], axis=0),
        np.where(layout.heading[:, None] < 0, _LOWEST, first[layout.heading]),
        first.max(axis=0, keepdims=True),
        described_logits(described, features),
        np.where(first == best[:, None], second_best[:, None], best[:, None]),
        *(_best_of_run(first, opens) for opens in (layout.opens_line, layout.is_heading, ~continues)),
    ]
    counts = [
        np.argsort(np.argsort(-first, axis=0, kind="stable"), axis=0) / 2,
        np.cumsum(chance, axis=0) - chance,
        chance.sum(axis=0) - chance,
        chance.sum(axis=1, keepdims=True) - chance,
    ]
    texts = features.document.texts
    plain = [
        np.ones(size),
        np.arange(size) / size,
        np.full(size, np.log(size + 50) - 5),
        np.log1p(features.words.lengths) - 3,
        features.words.lengths < 8,
        layout.is_heading,
        shifted(layout.is_heading, -1),
        layout.opens_line,
        layout.runs_on,
        continues,
        [text.endswith(":") for text in texts],
        [text[:1].islower() for text in texts],
        _repeats(texts),
    ]
    sentences, topics = np.nonzero(first > FLOOR)
    by_topic = [*(logit / 3 + 1 for logit in logits), *map(np.log1p, counts)]
    inputs = np.column_stack(
        [
            readings[sentences, topics].clip(2 * _LOWEST) / 3 + 1,
            *(np.broadcast_to(column, first.shape)[sentences, topics] for column in by_topic),
            np.array(plain, np.float32).T[sentences],
            (first[sentences] - FLOOR).clip(0) / 6,
            patterns.matches(texts, sentences, topics, first[sentences, topics]),
        ]
    )
    return Candidates(sentences, topics, first[sentences, topics], inputs.astype(np.float32))


def _best_of_run(logits: np.ndarray, opens: np.ndarray) -> np.ndarray:
    opens = np.append(True, opens[1:])
    return np.maximum.reduceat(logits, np.flatnonzero(opens))[np.cumsum(opens) - 1]


def _repeats(texts: list[str]) -> list[bool]:
    first = {text: number for number, text in reversed(list(enumerate(texts)))}
    return [first[text] < number for number, text in enumerate(texts)]
