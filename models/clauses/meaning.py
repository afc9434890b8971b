"""Word vectors whose weighted sum stands in for a transformer's sentence vector, at a hundredth of the work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.clauses.compact import pack, unpack
from models.clauses.terms import Terms, Words

_FILE = "meaning.safetensors"
_PENALTY = 1.0
_STEPS = 25


@dataclass(frozen=True)
class Meaning:
    terms: Terms
    vectors: np.ndarray
    """One row for each word number."""

    def of(self, words: Words) -> np.ndarray:
        """A unit vector for each sentence."""
        return unit(_word_weights(self.terms, words) @ self.vectors)

    def files(self) -> dict[str, bytes]:
        return self.terms.files("terms") | {_FILE: pack({"vectors": self.vectors})}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> "Meaning":
        return cls(Terms.load(files, "terms"), unpack(files[_FILE])["vectors"])

    @classmethod
    def distil(
        cls, terms: Terms, word_vectors: np.ndarray, sentences: Sequence[str], targets: np.ndarray, width: int
    ) -> "Meaning":
        """Start from the teacher's vector of each word alone, and correct it until sentences sum to the teacher's."""
        targets = targets.astype(np.float32) - targets.mean(axis=0, dtype=np.float32)
        alone = word_vectors.astype(np.float32) - word_vectors.mean(axis=0, dtype=np.float32)
        spread = targets.T @ targets / len(targets) + alone.T @ alone / len(alone) / 2
        axes = np.linalg.eigh(spread)[1][:, : -width - 1 : -1]
        start = np.vstack([np.zeros((1, width), np.float32), alone @ axes])
        weights = _word_weights(terms, terms.read(sentences))
        guess, targets = weights @ start, targets @ axes
        scale = (guess * targets).sum() / (guess * guess).sum()
        return cls(terms, scale * start + _ridge(weights, targets - scale * guess))


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def _word_weights(terms: Terms, words: Words) -> sparse.csr_array:
    return terms.weigh(words, pairs=False)[:, : 1 + len(terms.words)]


def _ridge(inputs: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Preconditioned conjugate gradients on all columns at once, which SciPy's solvers take one by one."""
    diagonal = (inputs.power(2).sum(axis=0) + _PENALTY)[:, None]
    residual = inputs.T @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in range(_STEPS):
        image = inputs.T @ (inputs @ direction) + _PENALTY * direction
        step = size / (direction * image).sum(axis=0).clip(1e-30)
        solution += step * direction
        residual -= step * image
        before, size = size, (residual**2 / diagonal).sum(axis=0)
        direction = residual / diagonal + size / before.clip(1e-30) * direction
    return solution
