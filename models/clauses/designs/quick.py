"""A linear correction to a first guess: the starter's score for a topic that it knows, or else the definition's."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from models.clauses.compact import unpack
from models.clauses.designs.stacked import StackedScorer
from models.clauses.features import Features
from models.clauses.interface import ClauseDocument
from models.clauses.meaning import Meaning
from models.clauses.terms import Terms

GUESS, CORRECTION, OWN_TERMS = "quick-guess.safetensors", "quick-correction.safetensors", "quick-terms"
NEW = -1


@dataclass(frozen=True)
class FirstGuess:
    starter_files: dict[str, bytes]
    columns: np.ndarray
    """Each topic's column in the starter, or NEW. The next two arrays' columns are zero for the former."""
    weights: np.ndarray
    """For `cues`, by topics."""
    bias: np.ndarray

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning.load(self.starter_files)

    @cached_property
    def _starter(self) -> tuple[str, StackedScorer]:
        return hashlib.sha256(b"".join(self.starter_files.values())).hexdigest(), StackedScorer(self.starter_files)

    def logits(self, features: Features) -> np.ndarray:
        logits, known = cues(features) @ self.weights + self.bias, self.columns != NEW
        if known.any():
            (key, starter), document = self._starter, features.document
            logits[:, known] = document.cached(key, lambda: starter.logits(document))[:, self.columns[known]]
        return logits


def cues(features: Features) -> sparse.csr_array:
    """What a new topic is first recognised by: the starter's words, and the meaning of the sentence and its heading."""
    meanings = features.surroundings()[:, : 2 * features.vectors.shape[1]]
    return sparse.hstack(
        [features.meaning.terms.word_weights(features.words), sparse.csr_array(meanings)], format="csr"
    )


class QuickScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        starter_files = {name: files[name] for name in sorted(files) if not name.startswith(("quick-", "cutoffs."))}
        self.guess = FirstGuess(starter_files, **unpack(files[GUESS]))
        self.terms, self.correction = Terms.load(files, OWN_TERMS), unpack(files[CORRECTION])

    def logits(self, document: ClauseDocument) -> np.ndarray:
        features = Features(document, self.terms, self.guess.meaning)
        return self.guess.logits(features) + features.wide() @ self.correction["weights"] + self.correction["bias"]
