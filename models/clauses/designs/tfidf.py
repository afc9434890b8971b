"""Logistic regression on a sentence's words and word pairs."""

import numpy as np

from models.clauses.compact import unpack
from models.clauses.interface import ClauseDocument
from models.clauses.terms import TermVocabulary

LINEAR = "linear.safetensors"


class TfidfScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.terms = TermVocabulary.load(files, "terms")
        self.arrays = unpack(files[LINEAR])

    def logits(self, document: ClauseDocument) -> np.ndarray:
        return self.terms.matrix(document.texts) @ self.arrays["weights"] + self.arrays["bias"]
