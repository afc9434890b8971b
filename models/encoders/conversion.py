"""Convert a pretrained encoder into a folder with an int8 ONNX graph."""

import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from models.encoders.encoder import GRAPH, TOKENIZER, EncoderSpec
from models.encoders.layers import MeanOfLayers
from models.encoders.pretrained import load_pretrained
from models.encoders.quantisation import quantised
from models.folder import Manifest, ModelError, write_folder
from models.runtime import open_session

LAYERS = (2, 4, 6, 8)
"""The top layers of a base-sized encoder serve its pretraining task, and add nothing for tagging."""
WINDOW = 254
_LEAST_CORRELATION = 0.9


class _Int8Embedding(torch.nn.Module):
    """A multilingual vocabulary is most of its encoder. Rounded before the export, it spares gigabytes of copies."""

    rounded: torch.Tensor
    scales: torch.Tensor

    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("rounded", torch.empty(weight.shape, dtype=torch.int8))
        self.register_buffer("scales", torch.empty(len(weight), 1))
        for rows, rounded, scales in zip(
            *(each.split(4096) for each in (weight, self.rounded, self.scales)), strict=True
        ):
            scales[:] = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
            rounded[:] = (rows / scales).round()

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        return self.rounded[pieces].float() * self.scales[pieces]


def convert_encoder(base: str, folder: Path) -> None:
    """Fetch `base`, a name on Hugging Face or a folder, and write it to `folder`."""
    pretrained = load_pretrained(base)
    config = pretrained.encoder.config
    layers = sorted({min(layer, config.num_hidden_layers) for layer in LAYERS})
    window = min(WINDOW, pretrained.room)
    spec = EncoderSpec(base, pretrained.revision, layers, config.hidden_size, window, pretrained.markers)
    pretrained.encoder.set_attn_implementation("eager")
    network = MeanOfLayers(pretrained, layers)
    network.encoder.set_input_embeddings(_Int8Embedding(network.encoder.get_input_embeddings().weight.detach()))
    opening, closing, _ = pretrained.markers
    words = pretrained.tokenizer.encode("The parties agree as follows. " * window, add_special_tokens=False).ids
    short, long = (torch.tensor([[*opening, *words[:length], *closing]]) for length in (5, window))
    try:
        graph = _int8_graph(network, short)
        # A trace may have frozen the sample's length, which only another length shows.
        converted = open_session(graph, 1).run(None, {"pieces": long.numpy()})[0]
        with torch.no_grad():
            correlation = np.corrcoef(converted.ravel(), network(long).numpy().ravel())[0, 1]
        np.testing.assert_array_less(_LEAST_CORRELATION, correlation)
    except Exception as error:  # The exporter, the runtime and the comparison share no narrower base.
        raise ModelError(f"The base model {base} cannot be converted to ONNX, in which LexiScan runs it.") from error
    files = {GRAPH: graph, TOKENIZER: pretrained.tokenizer.to_str().encode()}
    write_folder(folder, Manifest(base, [], {"kind": "encoder", "encoder": asdict(spec)}), files)


def _int8_graph(network: MeanOfLayers, sample: torch.Tensor) -> bytes:
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        path = Path(scratch, "float.onnx")
        torch.onnx.export(
            network,
            (sample,),
            str(path),
            dynamo=False,
            opset_version=17,
            input_names=["pieces"],
            output_names=["vectors"],
            dynamic_axes={name: {1: "length"} for name in ("pieces", "vectors")},
        )
        return quantised(path, ["MatMul"])
