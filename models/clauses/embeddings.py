"""Word vectors whose weighted sum stands in for a transformer's sentence vector, at a hundredth of the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from models.clauses.compact import pack, unpack
from models.clauses.terms import TermVocabulary
from models.text.terms import TokenIds

_FILE = "meaning.safetensors"
_PENALTY = 1.0
_STEPS = 25
_DIRECTION_LENGTH = 6


@dataclass(frozen=True)
class StaticEmbeddings:
    terms: TermVocabulary
    vectors: np.ndarray
    """One row for each word number."""

    def of(self, words: TokenIds) -> np.ndarray:
        """A unit vector for each sentence."""
        return unit(self.terms.word_weights(words) @ self.vectors)

    @cached_property
    def directions(self) -> np.ndarray:
        """Each word's vector less that of ordinary wording, at one length. The unknown word's is zero."""
        frequency = np.exp(-self.terms.rarity[1 : len(self.vectors)])
        centred = self.vectors[1:] - frequency @ self.vectors[1:] / frequency.sum()
        return np.vstack([self.vectors[:1], _DIRECTION_LENGTH * unit(centred)])

    def files(self) -> dict[str, bytes]:
        return self.terms.files("meaning-terms") | {_FILE: pack({"vectors": self.vectors})}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> "StaticEmbeddings":
        return cls(TermVocabulary.load(files, "meaning-terms"), unpack(files[_FILE])["vectors"])

    @classmethod
    def distil(
        cls, terms: TermVocabulary, word_vectors: np.ndarray, sentences: Sequence[str], targets: np.ndarray, width: int
    ) -> "StaticEmbeddings":
        """Start from the teacher's vector of each word alone, and correct it until sentences sum to the teacher's."""
        targets = targets.astype(np.float32) - targets.mean(axis=0, dtype=np.float32)
        alone = word_vectors.astype(np.float32) - word_vectors.mean(axis=0, dtype=np.float32)
        spread = targets.T @ targets / len(targets) + alone.T @ alone / len(alone) / 2
        axes = np.linalg.eigh(spread)[1][:, : -width - 1 : -1]
        start = np.vstack([np.zeros((1, width), np.float32), alone @ axes])
        weights = terms.word_weights(terms.read(sentences))
        guess, targets = weights @ start, targets @ axes
        scale = (guess * targets).sum() / (guess * guess).sum()
        return cls(terms.without_pairs(), scale * start + _ridge(weights, targets - scale * guess))


def unit(rows: np.ndarray) -> np.ndarray:
    """Scale each row to length one."""
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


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
