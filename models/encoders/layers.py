"""The part of a pretrained encoder that makes the vectors, in torch: for conversion, and for reading on a GPU."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from models.encoders.encoder import EncoderSpec, Reader
from models.encoders.pretrained import Pretrained, load_pretrained
from models.folder import ModelError

_WINDOWS_A_BATCH = 64


class MeanOfLayers(torch.nn.Module):
    """Gives each sub-word the mean of some layers' states. An exported graph leaves out the layers above them."""

    def __init__(self, pretrained: Pretrained, layers: Sequence[int]) -> None:
        super().__init__()
        self.encoder = pretrained.encoder
        self.layers = layers
        self.eval()

    def forward(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.encoder(input_ids=pieces, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.stack([states[layer] for layer in self.layers]).mean(dim=0)


def device_reader(spec: EncoderSpec, device: str) -> Reader:
    """Make a reader that runs padded batches on a torch device."""
    pretrained = load_pretrained(spec.base)
    if pretrained.revision != spec.revision:
        raise ModelError(f"The encoder {spec.base} has changed since it was converted. Run `lexiscan encoder --again`.")
    network = MeanOfLayers(pretrained, spec.layers).to(device)

    def read(windows: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        for first in range(0, len(windows), _WINDOWS_A_BATCH):
            batch = [torch.from_numpy(window) for window in windows[first : first + _WINDOWS_A_BATCH]]
            pieces = pad_sequence(batch, batch_first=True, padding_value=-1).to(device)
            with torch.inference_mode():
                states = network(pieces.clamp(min=0), (pieces >= 0).long()).cpu().numpy()
            yield from states

    return read
