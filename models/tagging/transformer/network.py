"""The torch network: a pretrained encoder that also reads the tokens' flags, a small head and a CRF."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.tagging.bilstm.crf import BioCrf
from models.tagging.bilstm.features import FLAGS
from models.tagging.transformer.pieces import Window

HEAD_WIDTH = 128
FLAG_GAIN = 3
"""Lets the flags grow to the size of a sub-word's vector within a few hundred steps."""


class TransformerNetwork(nn.Module):
    """The flags tell an uncased encoder of capitals and line breaks, and any encoder of position and pattern hits."""

    def __init__(self, encoder: Any, tag_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        # Trained rows would show which sub-words a client's documents hold. They are also much of a small encoder.
        embeddings = encoder.get_input_embeddings().requires_grad_(False)
        # The flags start with no effect, so the encoder begins by reading what it was pretrained on.
        self.input_flags = nn.Embedding.from_pretrained(torch.zeros(FLAGS, embeddings.embedding_dim), freeze=False)
        self.flag_scale = FLAG_GAIN * float(embeddings.weight.std())
        self.head_flags = nn.Embedding(FLAGS, HEAD_WIDTH)
        self.hidden = nn.Linear(encoder.config.hidden_size, HEAD_WIDTH)
        self.output = nn.Linear(HEAD_WIDTH, tag_count)
        self.crf = BioCrf(tag_count)
        nn.init.normal_(self.head_flags.weight, std=0.1)
        with torch.no_grad():
            self.output.bias[1:] = -3

    def forward(self, pieces: Tensor, flags: Tensor, mask: Tensor | None = None) -> Tensor:
        """Tag scores, as (window, sub-word, tag)."""
        vectors = self.encoder.get_input_embeddings()(pieces) + self.flag_scale * self.input_flags(flags).sum(dim=2)
        states = self.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        return self.output(nn.functional.gelu(self.hidden(states) + self.head_flags(flags).sum(dim=2)))

    def score(self, windows: Sequence[Window]) -> Tensor:
        """Pad the windows into one batch and score it."""
        pieces = self.padded([window.pieces for window in windows])
        flags = self.padded([window.flags for window in windows])
        return self(pieces, flags, self.padded([np.ones_like(window.pieces) for window in windows])).float()

    def losses(self, scores: Tensor, windows: Sequence[Window], allowed: Sequence[np.ndarray]) -> Tensor:
        """Each window's CRF loss, given the tags allowed at each of its tokens."""
        places = self.padded([window.places for window in windows])
        # The CRF takes no gaps, so first sub-words are gathered into a dense sequence.
        emissions = scores.take_along_dim(places[:, :, None], dim=1)
        mask = self.padded([np.ones(len(window.rows), bool) for window in windows])
        return self.crf.loss(emissions.transpose(0, 1), self.padded(allowed).transpose(0, 1), mask.T)

    def padded(self, arrays: Sequence[np.ndarray]) -> Tensor:
        padded = pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)
        return padded.to(self.output.weight.device)
