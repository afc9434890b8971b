"""A fine-tuned encoder that reads one sentence, alone or with its neighbours. TF-IDF decides which it reads."""

import numpy as np
from tokenizers import Tokenizer

from models.clauses.designs.tfidf import TfidfScorer
from models.clauses.encoder import Pieces, SentenceEncoder
from models.clauses.interface import ClauseDocument

GATE = -5.0
"""A sentence whose TF-IDF logits are all below this is not read."""
UNREAD = -15.0


class SentenceScorer:
    with_context = False

    def __init__(self, files: dict[str, bytes]) -> None:
        self.gate, self.encoder = TfidfScorer(files), SentenceEncoder(files)

    def logits(self, document: ClauseDocument) -> np.ndarray:
        first = self.gate.logits(document)
        logits = np.full_like(first, UNREAD)
        for number in np.flatnonzero(first.max(axis=1) >= GATE).tolist():
            logits[number] = self.encoder.run(pieces_of(self.encoder.tokenizer, document, number, self.with_context))
        return logits


class ContextScorer(SentenceScorer):
    with_context = True


def pieces_of(tokenizer: Tokenizer, document: ClauseDocument, number: int, with_context: bool) -> Pieces:
    """Split a sentence into sub-words, followed on request by the opening of each neighbour and a separator."""
    pieces = tokenizer.encode(document.texts[number]).ids
    own, most = len(pieces), (tokenizer.truncation or {})["max_length"] // 4
    if with_context:
        for near in (number - 1, number + 1):
            text = document.texts[near] if 0 <= near < len(document.texts) else ""
            pieces += [*tokenizer.encode(text, add_special_tokens=False).ids[:most], pieces[own - 1]]
    return Pieces(pieces, own)
