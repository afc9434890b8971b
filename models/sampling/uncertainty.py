"""How unsure a BiLSTM-CRF is of each sentence (Settles and Craven, 2008; Shen et al., 2018)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from models.folder import ModelError
from models.sampling.query import PoolSentence
from models.tagging.bilstm.features import encode
from models.tagging.bilstm.lattice import Lattice
from models.tagging.bilstm.tagger import BiLstmTagger
from models.tagging.contextual.tagger import ContextualTagger
from models.tagging.model import EntityModel
from models.text.vocabulary import UNKNOWN

ENCODED_WORDS = 8000
"""What the encoder reads anew for one round on a CPU, in about ten CPU seconds."""
_CHUNK = 1000
_HIDDEN_SHARE = 0.15


class Uncertainty(NamedTuple):
    """How unsure a tagger is of one sentence. The last two fields have a value for each of its labels."""

    least_confidence: float
    """One minus the probability of the best tag sequence."""
    normalised: float
    """Minus that sequence's log-probability, over the number of tokens."""
    margin: float
    """One minus the smallest gap between a token's two likeliest tags."""
    entropy: float
    """The sum over the tokens of the entropy of their marginals."""
    found: np.ndarray
    """The highest probability that any token has of being in the label."""
    unsure: np.ndarray
    """1 where some token is as likely to have one of the label's tags as not, and 0 where all are certain."""


def measure_uncertainty(lattice: Lattice) -> list[Uncertainty]:
    """Measure each of the lattice's sentences."""
    marginals, firsts = lattice.marginals, lattice.firsts
    best = lattice.best_probability()
    runner_up, leader = np.sort(marginals, axis=1)[:, -2:].T
    by_label = marginals[:, 1:].reshape(len(marginals), -1, 2)
    columns = (
        1 - best,
        -np.log(best.clip(min=1e-300)) / (lattice.lasts - firsts + 1),
        1 - np.minimum.reduceat(leader - runner_up, firsts),
        np.add.reduceat(entr(marginals.clip(0, 1)).sum(axis=1), firsts),
        np.maximum.reduceat(by_label.sum(axis=2), firsts).clip(0, 1),
        np.maximum.reduceat(2 * np.minimum(by_label, 1 - by_label).max(axis=2), firsts).clip(0, 1),
    )
    return [Uncertainty(*row) for row in zip(*columns, strict=True)]


class UncertaintyMeter:
    """Measures each sentence once, however many rounds one model lasts. No sentence may be blank."""

    def __init__(self, model: EntityModel, encoded_words: int = ENCODED_WORDS) -> None:
        if not isinstance(model.tagger, BiLstmTagger | ContextualTagger):
            raise ModelError("Only a BiLSTM-CRF is quick enough to choose sentences.")
        self.model = model
        self.tagger = model.tagger
        self._encoded_words = encoded_words
        self._known: dict[int, Uncertainty] = {}

    def lattice(self, candidates: Sequence[PoolSentence], hiding: np.random.Generator | None = None) -> Lattice:
        """Score the sentences without an encoder. `hiding` picks some words that the tagger is not shown."""
        sentences = [candidate.sentence for candidate in candidates]

        def shown(words: np.ndarray) -> np.ndarray:
            return np.where(hiding.random(words.shape) < _HIDDEN_SHARE, UNKNOWN, words) if hiding else words

        if isinstance(tagger := self.tagger, ContextualTagger):
            inputs = tagger.read(sentences)
            return tagger.small.lattice(replace(inputs, terms=shown(inputs.terms)))
        encoded = encode(sentences, tagger.vocabulary)
        emissions = tagger.emissions(sentences, replace(encoded, words=shown(encoded.words)))
        return Lattice(emissions, encoded.lengths, tagger.transitions)

    def measure(self, candidates: Sequence[PoolSentence]) -> list[Uncertainty]:
        """Return each sentence's uncertainty: the encoder's where `refine` has read it, else the small network's."""
        self._record([candidate for candidate in candidates if candidate.id not in self._known], self.lattice)
        return [self._known[candidate.id] for candidate in candidates]

    def refine(self, candidates: Sequence[PoolSentence], least: int) -> np.ndarray:
        """Have the encoder read the first sentences, `least` or more, and any that it has read before.

        Return which ones it read. A model without an encoder has no more to say, so that is all of them.
        """
        tagger = self.tagger
        if not isinstance(tagger, ContextualTagger) or not (encoder := tagger.encoder):
            return np.ones(len(candidates), bool)
        texts = [candidate.sentence.text for candidate in candidates]
        free = encoder.has_read(texts)
        spent = np.cumsum(np.array([len(text.split()) for text in texts]) * ~free)
        read = free | (spent <= self._encoded_words) | (np.arange(len(texts)) < least)

        def lattice(chunk: Sequence[PoolSentence]) -> Lattice:
            sentences = [candidate.sentence for candidate in chunk]
            vectors = encoder.vectors([sentence.text for sentence in sentences])
            return tagger.large.lattice(replace(tagger.read(sentences), vectors=np.concatenate(vectors)))

        self._record(list(compress(candidates, read)), lattice)
        return read

    def _record(self, candidates: Sequence[PoolSentence], score: Callable[[Sequence[PoolSentence]], Lattice]) -> None:
        for first in range(0, len(candidates), _CHUNK):
            chunk = candidates[first : first + _CHUNK]
            self._known.update(zip((each.id for each in chunk), measure_uncertainty(score(chunk)), strict=True))
