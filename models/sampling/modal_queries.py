"""modAL's committee and ranked-batch queries, on a shortlist of the sentences that the tagger doubts most.

modAL only selects here: its own training methods do not work with today's scikit-learn. It loads torch, so it is
imported only when one of these strategies runs.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from models.sampling.doubt import DoubtMeter
from models.sampling.plain import choose_random, most_doubted
from models.sampling.situation import Choice, Pool, Situation
from models.sampling.terms import WIDTH, HashedTerms, distinct_terms
from models.tagging.bilstm.features import Encoded
from models.text.vocabulary import UNKNOWN

SHORTLIST = 500
MEMBERS = 5
WORD_DROPOUT = 0.15
DIMENSIONS = 256
MOST_COMPARED = 2000


@dataclass
class _Member:
    """The tagger with some words hidden from it, as an estimator whose samples are the numbers of tokens."""

    marginals: np.ndarray

    @classmethod
    def of(cls, meter: DoubtMeter, encoded: Encoded, chance: np.random.Generator) -> "_Member":
        words = np.where(chance.random(len(encoded.words)) < WORD_DROPOUT, UNKNOWN, encoded.words)
        return cls(meter.lattice(replace(encoded, words=words)).marginals.clip(1e-9, 1))

    @property
    def classes_(self) -> np.ndarray:
        return np.arange(self.marginals.shape[1])

    def predict_proba(self, tokens: np.ndarray) -> np.ndarray:
        return self.marginals[tokens]


def choose_by_committee(pool: Pool, situation: Situation, size: int) -> list[Choice]:
    """A sentence counts for the token on which some member strays furthest from the consensus."""
    from modAL.disagreement import KL_max_disagreement
    from modAL.models import ActiveLearner, Committee

    if (meter := situation.meter) is None:
        return choose_random(pool, situation, size)
    candidates = [candidate for candidate, _ in most_doubted(pool, meter, "entropy", SHORTLIST + size)]
    if not candidates:
        return []
    encoded, chance = meter.encode(candidates), np.random.default_rng(situation.seed)
    committee = Committee([ActiveLearner(_Member.of(meter, encoded, chance)) for _ in range(MEMBERS)])
    by_token = KL_max_disagreement(committee, np.arange(len(encoded.words)))
    disagreement = np.maximum.reduceat(by_token, np.cumsum(encoded.lengths) - encoded.lengths)
    return [
        Choice(
            candidates[row], f"{MEMBERS} readings with different words hidden disagree by {disagreement[row]:.2f} nats"
        )
        for row in np.argsort(-disagreement, kind="stable")[:size]
    ]


def choose_ranked_batch(pool: Pool, situation: Situation, size: int) -> list[Choice]:
    """Doubt traded against distance from what has been asked or chosen (Cardoso et al., 2017)."""
    from modAL.batch import ranked_batch
    from modAL.models import ActiveLearner

    if situation.meter is None:
        return choose_random(pool, situation, size)
    doubted = most_doubted(pool, situation.meter, "least_confidence", SHORTLIST + size)
    if not doubted:
        return []
    candidates, doubts = zip(*doubted, strict=True)
    texts = [*(candidate.sentence.text for candidate in candidates), *situation.asked[-MOST_COMPARED:]]
    vectors = _dense_vectors(texts)
    learner = ActiveLearner(situation.meter.tagger)
    # With nothing asked yet, the origin stands in: it is equally far from every sentence.
    learner.X_training = vectors[len(candidates) :] if situation.asked else np.zeros((1, DIMENSIONS), np.float32)
    rows, _ = ranked_batch(learner, vectors[: len(candidates)], np.array(doubts), size, "euclidean", 1)
    return [Choice(candidates[row], "The model is unsure, and it is unlike the others asked") for row in rows]


def _dense_vectors(texts: list[str]) -> np.ndarray:
    """Folding the terms with alternating signs keeps distances nearly as they were."""
    columns = np.arange(WIDTH)
    signs = np.where(columns // DIMENSIONS % 2, -1, 1).astype(np.float32)
    return (
        distinct_terms(HashedTerms(texts).wording()) @ sparse.csr_array((signs, (columns, columns % DIMENSIONS)))
    ).toarray()
