"""Logistic regression on a sentence's words and word pairs."""

import numpy as np
import safetensors.numpy

from models.clauses.interface import ClauseDocument
from models.clauses.terms import Terms


class TfidfScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.terms = Terms.load(files, "terms")
        self.arrays = safetensors.numpy.load(files["linear.safetensors"])

    def logits(self, document: ClauseDocument) -> np.ndarray:
        return self.terms.matrix(document.texts) @ self.arrays["weights"] + self.arrays["bias"]
