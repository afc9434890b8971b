"""What the designs that train with torch share."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import torch

from models.clauses.training_set import ClauseTrainingSet
from models.devices import choose_device

_COMMON = 400
"""A topic with fewer relevant sentences than this has them weighted up."""


def tensor(array: np.ndarray) -> torch.Tensor:
    """Move an array to the device that training uses."""
    return torch.as_tensor(array, device=_device())


@cache
def _device() -> str:
    """Chosen once, because choosing runs a kernel and waits for it."""
    return choose_device("auto")


def rare_topic_weights(data: ClauseTrainingSet) -> torch.Tensor:
    """Weigh each topic's relevant sentences in the loss, the more the rarer they are."""
    return tensor(np.sqrt(_COMMON / data.targets.sum(axis=0).clip(15, _COMMON)))


def loss_of(logits: torch.Tensor, targets: np.ndarray, weights: np.ndarray, positive: torch.Tensor) -> torch.Tensor:
    """Weighted cross-entropy, summed over topics."""
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        logits, tensor(targets), tensor(weights), pos_weight=positive, reduction="none"
    )
    return losses.sum(dim=-1).mean()


def batches_by_length(lengths: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Group places in `lengths` into shuffled batches that need little padding."""
    batches = np.array_split(np.argsort(lengths * rng.uniform(0.8, 1.2, len(lengths))), min(count, len(lengths)))
    return [batches[number] for number in rng.permutation(len(batches))]


class ScheduledAdamW:
    """AdamW whose rate rises for a tenth of the steps and then falls to nothing."""

    def __init__(self, parameters: Iterable, rate: float, decay: float, steps: int) -> None:
        self.optimiser = torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=True)
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.optimiser, lambda step: max(0, min(10 * (step + 1) / steps, (1 - step / steps) / 0.9, 1))
        )

    def step(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.schedule.step()


def as_arrays(network: torch.nn.Module) -> dict[str, np.ndarray]:
    """Give a network's weights to NumPy, with matrices turned so that `inputs @ weight` applies them."""
    return {name: weight.detach().cpu().numpy().T.copy() for name, weight in network.named_parameters()}
