"""A linear correction to a first guess: the starter's score for a topic that it knows, or else the definition's."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from models.clauses.compact import unpack
from models.clauses.definitions import described_logits
from models.clauses.designs.stacked import StackedScorer
from models.clauses.embeddings import StaticEmbeddings
from models.clauses.features import Features
from models.clauses.interface import ClauseDocument
from models.clauses.keywords import Keywords
from models.clauses.terms import TermVocabulary

GUESS, CORRECTION, OWN_TERMS = "quick-guess.safetensors", "quick-correction.safetensors", "quick-terms"
STARTER_FILE = "starter."
"""Begins the names of the files that are the starter's, which a registry stores only once."""
NEW = -1


@dataclass(frozen=True)
class FirstGuess:
    starter_files: dict[str, bytes]
    keywords: Keywords
    columns: np.ndarray
    """Each topic's column in the starter, or NEW."""
    described: np.ndarray
    shapes: np.ndarray = field(default_factory=lambda: np.zeros((3, 1), np.float32))
    """Weights for `Features.shapes`. A heading shares a definition's words, and is no clause."""

    @cached_property
    def embeddings(self) -> StaticEmbeddings:
        return StaticEmbeddings.load(self.starter_files)

    @cached_property
    def _starter(self) -> tuple[str, StackedScorer]:
        return hashlib.sha256(b"".join(self.starter_files.values())).hexdigest(), StackedScorer(self.starter_files)

    def logits(self, features: Features) -> np.ndarray:
        logits = described_logits(self.described, features)
        if self.keywords.words:
            logits += self.keywords.coverage(features)
        known = self.columns != NEW
        if known.any():
            (key, starter), document = self._starter, features.document
            logits[:, known] = document.cached(key, lambda: starter.logits(document))[:, self.columns[known]]
        return logits + features.shapes() @ self.shapes


class QuickScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        borrowed = [name for name in sorted(files) if not name.startswith(("quick-", "cutoffs."))]
        starter_files = {name.removeprefix(STARTER_FILE): files[name] for name in borrowed}
        self.guess = FirstGuess(starter_files, Keywords.load(files), **unpack(files[GUESS]))
        self.terms, self.correction = TermVocabulary.load(files, OWN_TERMS), unpack(files[CORRECTION])

    def logits(self, document: ClauseDocument) -> np.ndarray:
        features = Features(document, self.terms, self.guess.embeddings)
        return self.guess.logits(features) + features.wide() @ self.correction["weights"] + self.correction["bias"]
