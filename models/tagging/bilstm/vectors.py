"""Word vectors: learnt from the contracts, or read from a GloVe file."""

from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from models.folder import ModelError
from models.text.tokens import TOKEN
from models.text.vocabulary import Shape, Vocabulary, normal_form

SPREAD = 0.4
"""The root mean square of a vector's values, which matches the network's other inputs."""
GLOVE_WORDS = 50_000
"""A GloVe file lists words by frequency. Past this many, only those in the examples are kept."""
_CONTEXT_WORDS = 3000
_DISTANCES = (-2, -1, 1, 2)
_CHUNK = 20_000


def learn_vectors(texts: Iterable[str], vocabulary: Vocabulary, size: int, seed: int) -> np.ndarray:
    """Factorise the positive pointwise mutual information of words and their neighbours (Levy and Goldberg, 2014).

    Each distance is a context of its own, which groups words by their role: months with months, states with states.
    A word with no telling neighbours gets zeros.
    """
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and not needed when training continues.

    counts = _count_neighbours(texts, vocabulary).tocoo()
    vectors = np.zeros((len(vocabulary), size), np.float32)
    if not counts.nnz:
        return vectors
    contexts = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[counts.row] * contexts[counts.col] / contexts.sum()
    counts.data = np.log(counts.data / expected).clip(min=0).astype(np.float32)
    left, strengths, _ = randomized_svd(counts.tocsr(), min(size, *counts.shape), n_iter=3, random_state=seed)
    vectors[:, : len(strengths)] = left * np.sqrt(strengths)
    return _evenly_long(vectors)


def _count_neighbours(texts: Iterable[str], vocabulary: Vocabulary) -> sparse.csr_array:
    width = len(Shape) + _CONTEXT_WORDS
    counts = sparse.csr_array((len(vocabulary), width * len(_DISTANCES)))
    remaining = iter(texts)
    while chunk := list(islice(remaining, _CHUNK)):
        words, shapes, _ = vocabulary.read(chunk)
        contexts = np.where((words > 0) & (words < _CONTEXT_WORDS), words + len(Shape), shapes)
        for slot, distance in enumerate(_DISTANCES):
            cells = (words, np.roll(contexts, distance) + slot * width)
            counts += sparse.csr_array((np.ones(len(words)), cells), shape=counts.shape)
    return counts


def read_glove(path: Path, wanted: Collection[str]) -> tuple[list[str], np.ndarray]:
    """Read a GloVe (or word2vec text) file. Return the words kept and their vectors."""
    found: dict[str, np.ndarray] = {}
    size = number = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                fields = line.rstrip().split(" ")
                if fields == [""] or (number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))):
                    continue
                size = size or len(fields) - 1
                if not 0 < size < len(fields):
                    raise ValueError(f"expected a word and {size or 'some'} numbers")
                token = " ".join(fields[:-size])  # A few of Common Crawl's entries hold spaces.
                word = normal_form(token)
                if word not in found and TOKEN.fullmatch(token) and (len(found) < GLOVE_WORDS or word in wanted):
                    found[word] = np.asarray_chkfinite(fields[-size:], np.float32)
    except OSError as error:
        raise ModelError(f"Cannot read the word vectors in {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ModelError(f"{path} is not a GloVe text file: line {max(number, 1)}: {error}.") from error
    if not found:
        raise ModelError(f"{path} holds no word vectors.")
    return list(found), _evenly_long(np.stack(list(found.values())))


def _evenly_long(vectors: np.ndarray) -> np.ndarray:
    spreads = np.sqrt(np.mean(vectors**2, axis=1, keepdims=True))
    return np.where(spreads > 1e-4, vectors * SPREAD / spreads.clip(min=1e-4), 0)
