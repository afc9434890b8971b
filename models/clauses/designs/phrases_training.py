"""Train the phrase network. Its word vectors stay frozen: trained, they learn the contracts by heart."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from models.clauses.designs.fitting import (
    ScheduledAdamW,
    as_arrays,
    batches_by_length,
    loss_of,
    rare_topic_weights,
    tensor,
)
from models.clauses.designs.phrases import SURROUNDINGS_SCALE
from models.clauses.features import Features
from models.clauses.training_set import ClauseTrainingSet

_FILTERS, _HIDDEN = 256, 256
_EPOCHS, _LEAST_STEPS, _BATCH = 10, 150, 48
_MOST_WORDS = 128
_DROPOUT, _INPUT_DROPOUT = 0.35, 0.1


class _Network(nn.Module):
    def __init__(self, width: int, surroundings: int, topics: int) -> None:
        super().__init__()
        self.phrases = nn.Linear(3 * width, _FILTERS)
        self.hidden = nn.Linear(_FILTERS + surroundings, _HIDDEN)
        self.topics = nn.Linear(_FILTERS + _HIDDEN, topics)
        nn.init.constant_(self.topics.bias, -5)

    def forward(self, words: torch.Tensor, surroundings: torch.Tensor) -> torch.Tensor:
        words = functional.pad(words * functional.dropout(torch.ones_like(words[:, :1]), _INPUT_DROPOUT), (0, 0, 1, 1))
        windows = torch.cat([words[:, :-2], words[:, 1:-1], words[:, 2:]], dim=2)
        phrases = functional.dropout(self.phrases(windows).max(dim=1).values.relu(), _DROPOUT)
        hidden = self.hidden(torch.cat([phrases, functional.dropout(surroundings, _DROPOUT)], dim=1)).relu()
        return self.topics(torch.cat([phrases, functional.dropout(hidden, _DROPOUT)], dim=1))


class PhraseTrainer:
    def __init__(self, data: ClauseTrainingSet, features: Sequence[Features]) -> None:
        self.data = data
        self.directions = tensor(features[0].embeddings.directions)
        self.numbers = np.concatenate([*(one.words.ids for one in features), [0]])
        self.lengths = np.concatenate([one.words.lengths for one in features])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.surroundings = SURROUNDINGS_SCALE * np.concatenate([one.surroundings() for one in features])

    def fit(self, chances: np.ndarray, seed: int, progress: Callable[[float], None]) -> dict[str, np.ndarray]:
        """Each epoch draws each row with its chance, which is how the easy irrelevant ones are thinned out."""
        data, rng = self.data, np.random.default_rng(seed)
        network = _Network(self.directions.shape[1], self.surroundings.shape[1], len(data.topics))
        network.to(self.directions.device)
        batches = max(1, int(chances.sum() / _BATCH))
        epochs = max(_EPOCHS, _LEAST_STEPS // batches)
        optimiser = ScheduledAdamW(network.parameters(), 3e-3, 0.3, epochs * batches)
        positive = rare_topic_weights(data)
        for epoch in range(epochs):
            progress(epoch / epochs)
            drawn = np.flatnonzero(rng.random(len(chances)) < chances)
            for batch in batches_by_length(self.lengths[drawn], batches, rng):
                rows = drawn[batch]
                logits = network(self.directions[tensor(self._words(rows, rng))], tensor(self.surroundings[rows]))
                weights = data.weights[rows] / np.sqrt(chances[rows, None], dtype=np.float32)
                optimiser.step(loss_of(logits, data.targets[rows], weights, positive))
        return as_arrays(network)

    def _words(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Padded with the unknown word, which also hides some words."""
        places = np.arange(min(_MOST_WORDS, self.lengths[rows].max() + 1))
        shown = (places < self.lengths[rows, None]) & (rng.random((len(rows), len(places))) > _INPUT_DROPOUT)
        return self.numbers[np.where(shown, self.starts[rows, None] + places, -1)]
