"""Train the stacked design's meta-learner, on what the base models say of contracts that they have not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit
from torch import nn
from torch.nn import functional

from models.clauses.designs.evidence import Candidates
from models.clauses.designs.fitting import ScheduledAdamW, as_arrays, tensor
from models.clauses.designs.stacked import TOPIC_SHARE, stacked_logits
from models.clauses.features import Features
from models.clauses.interface import ClauseDocument, Labelled
from models.clauses.terms import words_of
from models.clauses.training_set import ClauseTrainingSet

Gather = Callable[[np.ndarray, Features], Candidates]

_HIDDEN, _EPOCHS, _BATCH = 64, 8, 256
_EXCERPTS = (1, 3, 8, 15, 30)
_PART_OF_A_PASSAGE = 0.25
"""The target of a relevant sentence that is only a small part of its passage, such as one item of a list."""


class _MetaLearner(nn.Module):
    def __init__(self, width: int, topics: int) -> None:
        super().__init__()
        self.hidden, self.verdict = nn.Linear(width, _HIDDEN, bias=False), nn.Linear(_HIDDEN, 1, bias=False)
        self.shift, self.own = nn.Embedding(topics, _HIDDEN), nn.Embedding(topics, width)
        nn.init.normal_(self.shift.weight, std=0.1)
        nn.init.zeros_(self.own.weight)

    def forward(self, inputs: torch.Tensor, topics: torch.Tensor) -> torch.Tensor:
        hidden = functional.dropout((self.hidden(inputs) + self.shift(topics)).relu(), 0.1)
        return self.verdict(hidden)[:, 0] + TOPIC_SHARE * (self.own(topics) * inputs).sum(dim=1)


def train_meta_learners(
    data: ClauseTrainingSet, features: Sequence[Features], readings: np.ndarray, gather: Gather
) -> tuple[list[dict[str, np.ndarray]], np.ndarray]:
    """Train one meta-learner for each fold, and return them with their out-of-fold logits."""
    rng, starts = np.random.default_rng(data.seed), np.cumsum(data.sizes) - data.sizes
    by_document = data.by_document(readings)
    evidence = [gather(read, one) for read, one in zip(by_document, features, strict=True)]
    placed = [found._replace(sentences=found.sentences + start) for found, start in zip(evidence, starts, strict=True)]
    for one, start in zip(features, starts, strict=True):
        placed += _excerpts(one, start, readings, gather, rng)
    rows, topics, first, inputs = map(np.concatenate, zip(*placed, strict=True))
    targets = np.concatenate(list(map(_targets, data.labelled)))[rows, topics]
    chances = np.where(targets > 0, 1, (20 * expit(first)).clip(0.03, 1))
    weights = (data.weights[rows, topics] / chances).astype(np.float32)
    meta_learners = []
    for fold in data.folds:
        drawn = chances * (data.fold[rows] != fold)
        learner = _MetaLearner(inputs.shape[1], len(data.topics)).to(tensor(first).device)
        batches = 1 + drawn.sum() // _BATCH
        optimiser = ScheduledAdamW(learner.parameters(), 5e-3, 0.1, int(_EPOCHS * batches))
        for _ in range(_EPOCHS):
            shuffled = rng.permutation(np.flatnonzero(rng.random(len(rows)) < drawn))
            for batch in filter(len, np.array_split(shuffled, int(batches))):
                logits = tensor(first[batch]) + learner(tensor(inputs[batch]), tensor(topics[batch]))
                wanted, weight = tensor(targets[batch]), tensor(weights[batch])
                optimiser.step(functional.binary_cross_entropy_with_logits(logits, wanted, weight))
        meta_learners.append(as_arrays(learner))
    own_learners = ([meta_learners[fold]] for fold in data.fold[starts])
    return meta_learners, np.concatenate(list(map(stacked_logits, own_learners, by_document, evidence)))


def _excerpts(
    features: Features, start: int, readings: np.ndarray, gather: Gather, rng: np.random.Generator
) -> Iterator[Candidates]:
    """Short runs, scored as if each were a contract: in a short one, a topic's best candidate is seldom right."""
    document = features.document
    for length in _EXCERPTS:
        if len(document.sentences) > 2 * length:
            skipped = int(rng.integers(len(document.sentences) - length))
            excerpt = ClauseDocument(document.text, document.sentences[skipped : skipped + length])
            found = gather(readings[start + skipped :][:length], replace(features, document=excerpt))
            yield found._replace(sentences=found.sentences + start + skipped)


def _targets(labelled: Labelled) -> np.ndarray:
    """1 for the sentence that stands for a marked passage, by sharing at least half of their words."""
    document, relevant = labelled.document, labelled.labels > 0
    if not labelled.passages:
        return relevant.astype(np.float32)
    targets = np.float32(_PART_OF_A_PASSAGE) * relevant
    for column, start, end in labelled.passages:
        words, numbers = set(words_of(document.text[start:end])), np.flatnonzero(relevant[:, column])
        bags = [set(words_of(document.texts[number])) for number in numbers]
        shares = [len(words & bag) / max(1, len(words | bag)) for bag in bags]
        if max(shares, default=0) >= 0.5:
            targets[numbers[np.argmax(shares)], column] = 1
    return targets
