"""The CRF layer: pytorch-crf, held to legal BIO and taught from partly labelled sentences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchcrf import CRF

from models.tagging.bilstm.lattice import ILLEGAL, Lattice, Transitions, illegal_moves


class BioCrf(CRF):
    """Tensors are time first, as pytorch-crf has them."""

    def __init__(self, tag_count: int) -> None:
        super().__init__(tag_count)
        self.forbid_illegal_moves()

    @torch.no_grad()
    def forbid_illegal_moves(self) -> None:
        """No path uses these moves afterwards, so they get no gradient and stay forbidden."""
        starts, steps = illegal_moves(self.num_tags)
        self.start_transitions[torch.from_numpy(starts)] = ILLEGAL
        self.transitions[torch.from_numpy(steps)] = ILLEGAL

    def scores(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.start_transitions, self.transitions, self.end_transitions

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """Each sentence's negative log probability of all the paths that keep to the allowed tags.

        With one tag allowed a token this is the usual CRF loss (Tsuboi et al., 2008).
        """
        both = torch.cat([emissions, emissions.masked_fill(~allowed, ILLEGAL)], dim=1)
        every_path, allowed_paths = self.log_partition(both, mask.repeat(1, 2)).chunk(2)
        return every_path - allowed_paths

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        # On a CPU, differentiating through pytorch-crf's loop costs as much as the BiLSTM does.
        if emissions.is_cpu:
            return _LogPartition.apply(emissions, mask, *self.scores())
        return self._compute_normalizer(emissions, mask)


def as_transitions(*scores: Tensor) -> Transitions:
    return Transitions(*(score.detach().cpu().numpy() for score in scores))


class _LogPartition(torch.autograd.Function):
    """The gradient of the log partition is the expected use of each score, which forward-backward gives directly."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, mask: Tensor, *scores: Tensor) -> Tensor:
        context.real = mask.numpy().T
        tokens = emissions.detach().numpy().swapaxes(0, 1)[context.real]
        context.lattice = Lattice(tokens, context.real.sum(axis=1), as_transitions(*scores))
        return torch.from_numpy(context.lattice.log_partition)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        lattice, real = context.lattice, context.real
        weights = np.repeat(upstream.numpy(), real.sum(axis=1))
        used = lattice.marginals * weights[:, None]
        padded = np.zeros((*real.shape, used.shape[1]), np.float32)
        padded[real] = used
        moves = (used[lattice.firsts].sum(axis=0), lattice.expected_steps(weights), used[lattice.lasts].sum(axis=0))
        return torch.from_numpy(padded.swapaxes(0, 1)), None, *(torch.from_numpy(move).float() for move in moves)
