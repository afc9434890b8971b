"""From a pretrained encoder in torch to the files of an `SentenceEncoder`."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from models.clauses.encoder import GRAPH, TOKENIZER, SentenceEncoder
from models.clauses.training_set import ClauseTrainingSet
from models.encoders.pretrained import load_pretrained
from models.encoders.quantisation import quantised
from models.folder import ModelError

_WINDOW = 146
"""Sub-words read at once: two thirds for a sentence, which holds nine in ten whole, and a third for its neighbours."""


class Pooled(torch.nn.Module):
    """An encoder whose output is pooled to one unit vector, which then passes through `head`."""

    def __init__(self, base: str) -> None:
        super().__init__()
        loaded = load_pretrained(base)
        self.base, self.encoder = base, loaded.encoder
        self.head: torch.nn.Module = torch.nn.Identity()
        self.tokenizer = Tokenizer.from_str(loaded.tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation((min(_WINDOW, loaded.room) - 2) * 2 // 3)

    def forward(self, pieces: torch.Tensor, shares: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        # As a matrix product, its gradient would need Triton and a C compiler on CUDA.
        pooled = (shares[..., None] * states).sum(dim=1)
        return self.head(torch.nn.functional.normalize(pooled, dim=-1))

    def export(self) -> SentenceEncoder:
        names = ["pieces", "shares"]
        self.cpu().eval().encoder.set_attn_implementation("eager")
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
            path = Path(scratch, "float.onnx")
            try:
                torch.onnx.export(
                    self,
                    (torch.ones(1, 7, dtype=torch.long), torch.ones(1, 7)),
                    str(path),
                    dynamo=False,
                    opset_version=17,
                    input_names=names,
                    dynamic_axes={name: {1: "length"} for name in names},
                )
            except RuntimeError as error:
                raise ModelError(f"The base model {self.base} cannot be converted to ONNX.") from error
            return SentenceEncoder({GRAPH: quantised(path), TOKENIZER: self.tokenizer.to_str().encode()})


def sentence_vectors(data: ClauseTrainingSet, encoder: SentenceEncoder, span: tuple[float, float]) -> np.ndarray:
    """Encode each sentence of the training set as one row. `span` is this step's part of the progress."""
    vectors = []
    for done, document in zip(np.linspace(*span, len(data.documents), endpoint=False), data.documents, strict=True):
        data.progress(float(done), "Reading the contracts")
        vectors.append(encoder.vectors(document))
    return np.concatenate(vectors)
