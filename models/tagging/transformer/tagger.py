"""Run a trained transformer without torch or a network."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from models.encoders.markers import Markers
from models.folder import Manifest
from models.runtime import Runtime
from models.tagging.bilstm.features import Encoded
from models.tagging.crf_tagger import CrfTagger
from models.tagging.interface import TaggerInput
from models.tagging.transformer.pieces import Splitter, Window, stitch
from models.text.vocabulary import Vocabulary

KIND = "transformer"
TOKENIZER = "tokenizer.json"


class TransformerTagger(CrfTagger):
    def __init__(self, manifest: Manifest, files: dict[str, bytes], vocabulary: Vocabulary, runtime: Runtime) -> None:
        super().__init__(manifest, files, vocabulary, runtime)
        markers = Markers(*manifest.tagger["markers"])
        self.splitter = Splitter(Tokenizer.from_buffer(files[TOKENIZER]), markers, self.window)

    def emissions(self, sentences: Sequence[TaggerInput], encoded: Encoded) -> np.ndarray:
        scored = ((window, self._score(window)) for window in self.splitter.windows(sentences, encoded))
        return stitch(scored, len(encoded.flags), len(self._tags))

    def _score(self, window: Window) -> np.ndarray:
        """One window a call: int8 scales are set by all that a call holds, and no answer may depend on another's."""
        return self._session.run(None, {"pieces": window.pieces[None], "flags": window.flags[None]})[0][0]
