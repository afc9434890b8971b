"""The torch network: a token's vector, terms, flags and the starter's view are summed and read by a BiLSTM-CRF."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.tagging.bilstm.crf import BioCrf
from models.tagging.bilstm.features import FLAGS
from models.tagging.bilstm.network import BiLstm
from models.tagging.contextual.inputs import STARTER_TAGS, ContextualBatch, Inputs
from models.tagging.contextual.terms import OWN, TermTable

_STATISTICS_ROWS = 20_000


class ContextualNetwork(nn.Module):
    """Beside the BiLSTM, each term votes for the tags directly, as in a plain CRF."""

    centre: Tensor
    spread: Tensor
    parts: Tensor

    def __init__(self, inputs: Inputs, table: TermTable, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        tag_count = inputs.prior.shape[1]
        # An encoder's dimensions differ in scale by a hundredfold.
        sample = inputs.vectors[:: 1 + len(inputs.vectors) // _STATISTICS_ROWS].astype(np.float32)
        self.register_buffer("centre", torch.from_numpy(sample.mean(axis=0)))
        self.register_buffer("spread", torch.from_numpy(sample.std(axis=0) + 1e-3))
        self.projection = nn.Parameter(torch.randn(sample.shape[1], width) * 0.02)
        self.own_terms = nn.Parameter(torch.randn(table.own + 1, width) * 0.03)
        self.flags = nn.Parameter(torch.randn(FLAGS, width) * 0.1)
        self.starter = nn.Parameter(torch.randn(len(STARTER_TAGS), width) * 0.3)
        self.lstm = BiLstm(width, width // 2)
        self.register_buffer("parts", _tag_parts(tag_count))
        self.part_weights = nn.Parameter(torch.zeros(width, len(self.parts)))
        self.votes = nn.Parameter(torch.zeros(len(table.terms) + 1, tag_count))
        # Most tokens are O, and a short run has no steps to spare for learning that. A prior says so already.
        self.bias = nn.Parameter(torch.from_numpy(np.where(inputs.prior.any(axis=0), 0, -3).astype(np.float32)))
        self.crf = BioCrf(tag_count)
        with torch.no_grad():
            self.bias[0] = 0
            self.part_weights[:, :tag_count].uniform_(-(width**-0.5), width**-0.5)

    def forward(self, batch: ContextualBatch) -> Tensor:
        """Tag scores, as (time, sentence, tag)."""
        vectors, terms, flags, starter, prior, lengths = map(torch.from_numpy, batch)
        if self.training:
            terms = terms * (torch.rand(terms.shape) > self.dropout)
        # One mask for all of a sentence's tokens (Gal and Ghahramani, 2016).
        scale = self._drop(torch.ones(vectors.shape[1:])) / self.spread
        states = ((vectors.float() - self.centre) * scale) @ self.projection + starter @ self.starter
        states = states + _summed(self.own_terms, terms[..., :OWN]) + _summed(self.flags, flags)
        states = self.lstm(states, lengths)
        return self._drop(states) @ self.output_weights() + self.bias + _summed(self.votes, terms) + prior

    def output_weights(self) -> Tensor:
        return self.part_weights @ self.parts

    def _drop(self, states: Tensor) -> Tensor:
        return functional.dropout(states, self.dropout, self.training)


def _summed(table: Tensor, numbers: Tensor) -> Tensor:
    return functional.embedding_bag(numbers.flatten(0, 1), table, mode="sum").view(*numbers.shape[:2], -1)


def _tag_parts(tag_count: int) -> Tensor:
    """A tag's weights are its own, plus those of its label, plus those of B or I: a rare label learns from the rest."""
    tags = torch.arange(tag_count)
    place = torch.where(tags > 0, 2 - tags % 2, 0)
    parts = [functional.one_hot(numbers) for numbers in (tags, place, (tags + 1) // 2)]
    return torch.cat(parts, dim=1).T.float().contiguous()
