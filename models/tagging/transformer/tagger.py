"""Run a trained transformer without torch or a network."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from models.tagging.bilstm.features import encode
from models.tagging.bilstm.tagger import BiLstmTagger
from models.tagging.folder import Manifest
from models.tagging.interface import Prediction, TaggerInput
from models.tagging.transformer.decoding import decode
from models.tagging.transformer.pieces import Markers, Splitter, Window, stitch
from models.text.vocabulary import Vocabulary

KIND = "transformer"
TOKENIZER = "tokenizer.json"


class TransformerTagger(BiLstmTagger):
    def __init__(self, manifest: Manifest, files: dict[str, bytes], vocabulary: Vocabulary, threads: int = 1) -> None:
        super().__init__(manifest, files, vocabulary, threads)
        markers = Markers(*manifest.tagger["markers"])
        self.splitter = Splitter(Tokenizer.from_buffer(files[TOKENIZER]), markers, self.window)

    def predict(self, sentences: Sequence[TaggerInput]) -> list[Prediction]:
        encoded = encode(sentences, self.vocabulary)
        scored = ((window, self._score(window)) for window in self.splitter.windows(sentences, encoded))
        emissions = stitch(scored, len(encoded.flags), len(self.transitions.start))
        return decode(encoded, emissions, self.transitions, self.calibration)

    def _score(self, window: Window) -> np.ndarray:
        """One window a call: int8 scales are set by all that a call holds, and no answer may depend on another's."""
        return self._session.run(None, {"pieces": window.pieces[None], "flags": window.flags[None]})[0][0]
