"""Train the hierarchy's five voters, each stopped early on a fold of its own."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit
from sklearn.metrics import average_precision_score
from torch import nn

from models.clauses.compact import pack, pack_several
from models.clauses.cutoffs import held_out_curves
from models.clauses.designs.fitting import as_arrays, loss_of, tensor
from models.clauses.designs.hierarchical import RUN, SCALING, in_runs, voter_logits
from models.clauses.encoder_export import Pooled, sentence_vectors
from models.clauses.training_set import ClauseTrainingSet, TrainedDesign

_STATE, _DROPOUT = 64, 0.2
_MOST_EPOCHS, _PATIENCE, _BATCH, _LEAST_BATCHES = 30, 3, 16, 20
_POSITIVE_SHARES = (0.7, 0.8, 0.9)
"""The weight of a relevant sentence in the loss, where an irrelevant one has the rest."""


class _Voter(nn.Module):
    def __init__(self, width: int, topics: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, _STATE, batch_first=True, bidirectional=True)
        self.topics = nn.Linear(2 * _STATE, topics)
        self.dropout = nn.Dropout(_DROPOUT)
        nn.init.constant_(self.topics.bias, -4)

    def forward(self, runs: torch.Tensor) -> torch.Tensor:
        return self.topics(self.dropout(self.lstm(self.dropout(runs))[0]))


@dataclass(frozen=True)
class _Fitted:
    precision: float
    share: float
    voter: dict[str, np.ndarray]
    held_out: np.ndarray


def train(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Train a voter on each fold, with the weight of relevant sentences chosen on the first."""
    encoder = Pooled(base).export()
    vectors = sentence_vectors(data, encoder, (0, 0.6))
    scaling = {"mean": vectors.mean(axis=0), "scale": 1 / vectors.std(axis=0).clip(1e-3)}
    runs = _Runs(data, (vectors - scaling["mean"]) * scaling["scale"])
    fitted = [max((runs.fit(0, share) for share in _POSITIVE_SHARES), key=lambda one: one.precision)]
    fitted += [runs.fit(fold, fitted[0].share) for fold in data.folds[1:]]
    relevant = np.concatenate([runs.targets[runs.fold == fold] for fold in data.folds]) > 0
    scores = expit(np.concatenate([one.held_out for one in fitted]))
    files = encoder.files | {SCALING: pack(scaling)} | pack_several([one.voter for one in fitted], "voter")
    return TrainedDesign(files, held_out_curves(np.vstack(list(scores)), np.vstack(list(relevant))))


class _Runs:
    def __init__(self, data: ClauseTrainingSet, vectors: np.ndarray) -> None:
        self.data = data
        self.vectors, self.targets, self.weights, folds = (
            np.concatenate(list(map(in_runs, data.by_document(rows))))
            for rows in (vectors, data.targets, data.weights, data.fold[:, None])
        )
        self.fold = folds[:, 0, 0]

    def fit(self, fold: int, share: float) -> _Fitted:
        rng = np.random.default_rng(self.data.seed + fold)
        seen, unseen = np.flatnonzero(self.fold != fold), self.fold == fold
        holds = self.targets[seen].any(axis=(1, 2)).astype(int)
        # By inverse frequency, so that half of the runs drawn hold a relevant sentence.
        chances = 1 / np.bincount(holds)[holds]
        shape = max(_LEAST_BATCHES, 2 * holds.sum() // _BATCH), _BATCH
        positive = tensor(np.array(share / (1 - share), np.float32))
        network = _Voter(self.vectors.shape[2], self.targets.shape[2]).to(positive.device)
        optimiser = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=1e-2, fused=True)
        best, best_epoch = _Fitted(-1, share, {}, np.zeros(0)), 0
        for epoch in range(_MOST_EPOCHS):
            self.data.progress(0.6 + 0.4 * fold / len(self.data.folds), f"Training voter {fold + 1}")
            for batch in rng.choice(seen, shape, p=chances / chances.sum()):
                optimiser.zero_grad()
                logits = network(tensor(self.vectors[batch]))
                (RUN * loss_of(logits, self.targets[batch], self.weights[batch], positive)).backward()
                optimiser.step()
            voter = as_arrays(network)
            held_out = voter_logits(voter, self.vectors[unseen])
            if (precision := _precision(self.targets[unseen], held_out)) > best.precision:
                best, best_epoch = _Fitted(precision, share, voter, held_out), epoch
            if epoch - best_epoch >= _PATIENCE:
                break
        return best


def _precision(targets: np.ndarray, logits: np.ndarray) -> float:
    """Average precision. Leaving out the lowest irrelevant cells hardly changes it, and saves most of the sort."""
    kept = (targets > 0) | (logits >= np.quantile(logits, 1 - min(1, 30 * targets.mean())))
    return float(average_precision_score(targets[kept], logits[kept])) if targets.any() else 0.0
