"""The torch network: word vectors, character encoder and flags, then BiLSTM layers and a CRF."""

import numpy as np
import torch
from torch import Tensor, nn

from models.tagging.bilstm.crf import BioCrf
from models.tagging.bilstm.features import CHARACTERS, FLAGS, BilstmBatch
from models.tagging.settings import Sizes


class BiLstm(nn.Module):
    """Two one-way LSTMs, the second reading each sequence reversed in place.

    Padding then trails in both directions and changes nothing. Packed sequences would do the same, but they switch
    off torch's fused CPU kernel.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden)
        self.behind = nn.LSTM(inputs, hidden)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        steps, width = inputs.shape[:2]
        times = torch.arange(steps, device=inputs.device)[:, None]
        mirrored = torch.where(times < lengths, lengths - 1 - times, times)
        cells = (mirrored * width + torch.arange(width, device=inputs.device)).flatten()

        def reverse(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, cells).view(steps, width, -1)

        return torch.cat([self.ahead(inputs)[0], reverse(self.behind(reverse(inputs))[0])], dim=2)


class CharacterCnn(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.filters = nn.Linear(3 * inputs, outputs)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        padded = nn.functional.pad(characters, (0, 0, 1, 1))
        trigrams = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=2)
        return self.filters(trigrams).max(dim=1).values.tanh()


class CharacterLstm(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.lstm = BiLstm(inputs, outputs // 2)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        ahead, behind = self.lstm(characters.transpose(0, 1), lengths).chunk(2, dim=2)
        return torch.cat([ahead[lengths - 1, torch.arange(len(lengths))], behind[0]], dim=1)


class BilstmNetwork(nn.Module):
    def __init__(self, sizes: Sizes, word_count: int, tag_count: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes = sizes
        self.dropout = dropout
        self.words = nn.Embedding(word_count, sizes.word)
        self.flags = nn.Embedding(FLAGS, sizes.flags)
        self.characters = nn.Embedding(CHARACTERS, sizes.character)
        encoder = CharacterLstm if sizes.character_encoder == "lstm" else CharacterCnn
        self.spelling = encoder(sizes.character, sizes.spelling)
        widths = [sizes.word + sizes.spelling + sizes.flags] + [2 * sizes.hidden] * (sizes.layers - 1)
        self.layers = nn.ModuleList(BiLstm(width, sizes.hidden) for width in widths)
        self.output = nn.Linear(2 * sizes.hidden, tag_count)
        self.crf = BioCrf(tag_count)
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.normal_(self.flags.weight, std=0.3)
        with torch.no_grad():
            self.output.bias[1:] = -3  # Most tokens are O, and a short run has no steps to spare for learning that.

    def forward(self, batch: BilstmBatch) -> Tensor:
        """Tag scores, as (time, sentence, tag)."""
        words, flags, spellings, characters, lengths = map(self.tensor, batch)
        spelt = self.spelling(self.characters(characters), characters.count_nonzero(dim=1).clamp(min=1))
        flagged = nn.functional.embedding_bag(flags.flatten(0, 1), self.flags.weight, mode="sum")
        parts = [self.words(words), nn.functional.embedding(spellings, spelt), flagged.view(*words.shape, -1)]
        states = torch.cat(parts, dim=2)
        for layer in self.layers:
            states = layer(self._drop(states), lengths)
        return self.output(self._drop(states))

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.output.weight.device)

    def _drop(self, states: Tensor) -> Tensor:
        """One mask for all of a sentence's tokens (Gal and Ghahramani, 2016)."""
        return states * nn.functional.dropout(torch.ones_like(states[0]), self.dropout, self.training)
