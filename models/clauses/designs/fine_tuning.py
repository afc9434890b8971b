"""Fine-tune an encoder with one head for all topics."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from models.clauses.designs.fitting import ScheduledAdamW, batches_by_length, loss_of, rare_topic_weights, tensor
from models.clauses.encoder import Pieces
from models.clauses.encoder_export import Pooled
from models.clauses.training_set import ClauseTrainingSet

_EPOCHS = 7
_GPU_BATCH, _CPU_BATCH = 64, 16
_MOST_ON_A_CPU = 5000
"""Sentences read in all, which takes MiniLM some minutes on one core."""
_ENCODER_RATE, _HEAD_RATE = 1.5e-4, 2e-3


def on_gpu() -> bool:
    """Whether training runs on a GPU."""
    return tensor(np.zeros(0)).device.type == "cuda"


def topic_head(width: int, topics: int) -> nn.Module:
    """A layer from a pooled vector to one logit for each topic."""
    logits = nn.Linear(width, topics)
    nn.init.constant_(logits.bias, -4)
    return nn.Sequential(nn.LayerNorm(width, elementwise_affine=False), nn.Dropout(0.1), logits)


def padded(read: Sequence[Pieces]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Make one batch of the inputs of a `Pooled` network."""
    lengths, own = np.array([(len(one.numbers), one.own) for one in read]).T[..., None]
    places = np.arange(-(-lengths.max() // 16) * 16)
    numbers = np.zeros((len(read), len(places)), np.int64)
    numbers[places < lengths] = np.concatenate([one.numbers for one in read])
    return tensor(numbers), tensor(((places < own) / own).astype(np.float32)), tensor(places < lengths)


def fine_tune(
    data: ClauseTrainingSet,
    network: Pooled,
    chances: np.ndarray,
    read: Callable[[int], Pieces],
    progress: Callable[[float], None],
) -> None:
    """Train the network on the rows that `read` gives, each drawn with its chance in each epoch.

    Without a GPU, only the upper half of the encoder trains, and only for a few minutes.
    """
    positive = rare_topic_weights(data)
    rng = np.random.default_rng(data.seed)
    size = _GPU_BATCH if on_gpu() else _CPU_BATCH
    lengths = np.array(list(map(len, data.texts)))
    batches = []
    for _ in range(_EPOCHS):
        drawn = np.flatnonzero(rng.random(len(chances)) < chances)
        batches += [drawn[batch] for batch in batches_by_length(lengths[drawn], 1 + len(drawn) // size, rng)]
    if not on_gpu():
        batches = batches[: _MOST_ON_A_CPU // size]
        _freeze_lower_half(network.encoder)
    network.to(positive.device).train()
    groups = [{"params": network.encoder.parameters()}, {"params": network.head.parameters(), "lr": _HEAD_RATE}]
    optimiser = ScheduledAdamW(groups, _ENCODER_RATE, 0.01, len(batches))
    for step, rows in enumerate(batches):
        progress(step / len(batches))
        with torch.autocast(positive.device.type, torch.bfloat16, enabled=on_gpu() and torch.cuda.is_bf16_supported()):
            logits = network(*padded(list(map(read, rows.tolist()))))
        optimiser.step(loss_of(logits.float(), data.targets[rows], data.weights[rows], positive))


def _freeze_lower_half(encoder: nn.Module) -> None:
    layers = {name: re.search(r"\.(\d+)\.", name) for name, _ in encoder.named_parameters()}
    count = 1 + max((int(found[1]) for found in layers.values() if found), default=0)
    for name, weight in encoder.named_parameters():
        weight.requires_grad_((found := layers[name]) is not None and int(found[1]) >= count // 2)
