"""Train the stacked design's second reader, on what the first readers say of contracts that they have not seen."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from torch import nn
from torch.nn import functional

from models.clauses.designs.evidence import gather
from models.clauses.designs.fitting import Descent, as_arrays, tensor
from models.clauses.designs.stacked import TOPIC_SHARE, judged
from models.clauses.features import Features
from models.clauses.interface import Labelled
from models.clauses.lesson import Lesson
from models.clauses.terms import words_of

_HIDDEN, _EPOCHS, _BATCH = 64, 8, 256
_PART_OF_A_PASSAGE = 0.25
"""The target of a relevant sentence that is only a small part of its passage, such as one item of a list."""


class _Judge(nn.Module):
    def __init__(self, width: int, topics: int) -> None:
        super().__init__()
        self.hidden, self.verdict = nn.Linear(width, _HIDDEN, bias=False), nn.Linear(_HIDDEN, 1, bias=False)
        self.shift, self.own = nn.Embedding(topics, _HIDDEN), nn.Embedding(topics, width)
        nn.init.normal_(self.shift.weight, std=0.1)
        nn.init.zeros_(self.own.weight)

    def forward(self, inputs: torch.Tensor, topics: torch.Tensor) -> torch.Tensor:
        hidden = functional.dropout((self.hidden(inputs) + self.shift(topics)).relu(), 0.1)
        return self.verdict(hidden)[:, 0] + TOPIC_SHARE * (self.own(topics) * inputs).sum(dim=1)


def train_judges(
    lesson: Lesson, features: Sequence[Features], readings: np.ndarray
) -> tuple[list[dict[str, np.ndarray]], np.ndarray]:
    """One judge for each fold, and the logits that each gives to the fold that it did not see."""
    by_document = lesson.by_document(readings)
    evidence = list(map(gather, by_document, features))
    _, topics, first, inputs = map(np.concatenate, zip(*evidence, strict=True))
    starts = np.cumsum(lesson.sizes) - lesson.sizes
    rows = np.concatenate([one.sentences + start for one, start in zip(evidence, starts, strict=True)])
    targets = np.concatenate(list(map(_targets, lesson.labelled)))[rows, topics]
    chances = np.where(targets > 0, 1, (20 * expit(first)).clip(0.03, 1))
    weights = lesson.weights[rows, topics] / chances
    chance, judges = np.random.default_rng(lesson.seed), []
    for fold in lesson.folds:
        drawn = chances * (lesson.fold[rows] != fold)
        judge, batches = _Judge(inputs.shape[1], len(lesson.topics)).to(tensor(first).device), int(drawn.sum() / _BATCH)
        descent = Descent(judge.parameters(), 5e-3, 0.1, _EPOCHS * batches + 1)
        for _ in range(_EPOCHS if batches else 0):
            for batch in np.array_split(chance.permutation(np.flatnonzero(chance.random(len(rows)) < drawn)), batches):
                logits = tensor(first[batch]) + judge(tensor(inputs[batch]), tensor(topics[batch]))
                wanted, weight = tensor(targets[batch]), tensor(weights[batch]).float()
                descent.step(functional.binary_cross_entropy_with_logits(logits, wanted, weight))
        judges.append(as_arrays(judge))
    own_judges = ([judges[fold]] for fold in lesson.fold[starts])
    return judges, np.concatenate(list(map(judged, own_judges, by_document, evidence)))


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
