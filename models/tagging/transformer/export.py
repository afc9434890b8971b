"""Write the network as an ONNX graph with int8 weights."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from models.encoders.quantisation import quantised
from models.folder import ModelError
from models.runtime import open_session
from models.tagging.bilstm.crf import as_transitions
from models.tagging.bilstm.features import encode
from models.tagging.crf_tagger import ENCODER, TRANSITIONS
from models.tagging.interface import TaggerInput
from models.tagging.transformer.network import TransformerNetwork
from models.tagging.transformer.pieces import Splitter
from models.tagging.transformer.tagger import TOKENIZER
from models.text.vocabulary import Vocabulary


def check_exportable(network: TransformerNetwork, splitter: Splitter, base: str) -> None:
    """Rehearse the export, so that an encoder which ONNX cannot express fails before it is trained, not after."""
    inputs = _sample(splitter, splitter.window)
    try:
        with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
            scores = open_session(_trace(network, splitter, Path(scratch)), 1).run(None, inputs)[0]
            np.testing.assert_allclose(scores, network(*map(torch.from_numpy, inputs.values())), atol=0.01)
    except Exception as error:  # The exporter, the runtime and the comparison share no narrower base.
        raise ModelError(f"The base model {base} cannot be converted to ONNX, in which LexiScan runs it.") from error


def export_network(network: TransformerNetwork, splitter: Splitter) -> dict[str, bytes]:
    """The tagger's files, by name. The network must be on the CPU."""
    with tempfile.TemporaryDirectory() as scratch:
        return {
            ENCODER: quantised(_trace(network, splitter, Path(scratch))),
            TRANSITIONS: safetensors.numpy.save(as_transitions(*network.crf.scores())._asdict()),
            TOKENIZER: splitter.tokenizer.to_str().encode(),
        }


def _trace(network: TransformerNetwork, splitter: Splitter, folder: Path) -> Path:
    path = folder / "float.onnx"
    inputs = _sample(splitter, 5)
    with warnings.catch_warnings(action="ignore"):
        # Tracing takes a second or two and needs no further package; `check_exportable` tests that it generalises.
        torch.onnx.export(
            network.eval(),
            tuple(map(torch.from_numpy, inputs.values())),
            str(path),
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=["scores"],
            dynamic_axes={name: {1: "length"} for name in (*inputs, "scores")},
        )
    return path


def _sample(splitter: Splitter, words: int) -> dict[str, np.ndarray]:
    sentences = [TaggerInput(" ".join("a1b"[number % 3] for number in range(words)))]
    window = splitter.windows(sentences, encode(sentences, Vocabulary()))[0]
    return {"pieces": window.pieces[None], "flags": window.flags[None]}
