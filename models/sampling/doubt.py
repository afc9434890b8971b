"""How unsure a BiLSTM-CRF is of each sentence (Settles and Craven, 2008; Shen et al., 2018)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from models.folder import ModelError
from models.sampling.situation import Candidate
from models.tagging.bilstm.features import Encoded, encode
from models.tagging.bilstm.lattice import Lattice
from models.tagging.bilstm.tagger import BiLstmTagger
from models.tagging.model import EntityModel

_CHUNK = 1000


class Doubt(NamedTuple):
    """Of one sentence. The first four rise with doubt; the last two have one value for each of the tagger's labels."""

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
    torn: np.ndarray
    """1 where some token is as likely to have one of the label's tags as not, and 0 where all are certain."""


def measure_doubt(lattice: Lattice) -> list[Doubt]:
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
    return [Doubt(*row) for row in zip(*columns, strict=True)]


class DoubtMeter:
    """Reads each sentence once, however many rounds one model lasts. No sentence may be blank."""

    def __init__(self, model: EntityModel) -> None:
        if not isinstance(model.tagger, BiLstmTagger):
            raise ModelError("Only a BiLSTM-CRF is quick enough to choose sentences.")
        self.model, self.tagger = model, model.tagger
        self._known: dict[int, Doubt] = {}

    def encode(self, candidates: Sequence[Candidate]) -> Encoded:
        return encode([candidate.sentence for candidate in candidates], self.tagger.vocabulary)

    def lattice(self, encoded: Encoded) -> Lattice:
        return Lattice(self.tagger.emissions(encoded), encoded.lengths, self.tagger.transitions)

    def doubts(self, candidates: Sequence[Candidate]) -> list[Doubt]:
        unread = [candidate for candidate in candidates if candidate.id not in self._known]
        for first in range(0, len(unread), _CHUNK):
            chunk = unread[first : first + _CHUNK]
            measured = measure_doubt(self.lattice(self.encode(chunk)))
            self._known.update(zip((candidate.id for candidate in chunk), measured, strict=True))
        return [self._known[candidate.id] for candidate in candidates]
