"""modAL's committee and ranked-batch queries, on a shortlist of the sentences that the tagger is least sure of.

modAL only selects here: its own training methods do not work with today's scikit-learn. It loads torch, so it is
imported only when one of these strategies runs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.sampling.plain import choose_random, most_uncertain
from models.sampling.query import Choice, Pool, QueryContext
from models.sampling.terms import WIDTH, HashedTerms, distinct_terms

SHORTLIST = 500
MEMBERS = 5
DIMENSIONS = 256
MOST_COMPARED = 2000


@dataclass
class _Member:
    """The tagger with some words hidden from it, as an estimator whose samples are the numbers of tokens."""

    marginals: np.ndarray

    @property
    def classes_(self) -> np.ndarray:
        return np.arange(self.marginals.shape[1])

    def predict_proba(self, tokens: np.ndarray) -> np.ndarray:
        return self.marginals[tokens]


def choose_by_committee(pool: Pool, query: QueryContext, size: int) -> list[Choice]:
    """A sentence counts for the token on which some member strays furthest from the consensus."""
    from modAL.disagreement import KL_max_disagreement
    from modAL.models import ActiveLearner, Committee

    if (meter := query.meter) is None:
        return choose_random(pool, query, size)
    candidates = [candidate for candidate, _ in most_uncertain(pool, meter, "entropy", SHORTLIST + size, size)]
    if not candidates:
        return []
    chance = np.random.default_rng(query.seed)
    lattices = [meter.lattice(candidates, chance) for _ in range(MEMBERS)]
    committee = Committee([ActiveLearner(_Member(lattice.marginals.clip(1e-9, 1))) for lattice in lattices])
    by_token = KL_max_disagreement(committee, np.arange(lattices[0].lasts[-1] + 1))
    disagreement = np.maximum.reduceat(by_token, lattices[0].firsts)
    return [
        Choice(
            candidates[row], f"{MEMBERS} readings with different words hidden disagree by {disagreement[row]:.2f} nats"
        )
        for row in np.argsort(-disagreement, kind="stable")[:size]
    ]


def choose_ranked_batch(pool: Pool, query: QueryContext, size: int) -> list[Choice]:
    """Uncertainty traded against distance from what has been asked or chosen (Cardoso et al., 2017)."""
    from modAL.batch import ranked_batch
    from modAL.models import ActiveLearner

    if query.meter is None:
        return choose_random(pool, query, size)
    ranked = most_uncertain(pool, query.meter, "least_confidence", SHORTLIST + size, size)
    if not ranked:
        return []
    candidates, values = zip(*ranked, strict=True)
    texts = [*(candidate.sentence.text for candidate in candidates), *query.asked[-MOST_COMPARED:]]
    vectors = _dense_vectors(texts)
    learner = ActiveLearner(query.meter.tagger)
    # With nothing asked yet, the origin stands in: it is equally far from every sentence.
    learner.X_training = vectors[len(candidates) :] if query.asked else np.zeros((1, DIMENSIONS), np.float32)
    rows, _ = ranked_batch(learner, vectors[: len(candidates)], np.array(values), size, "euclidean", 1)
    return [Choice(candidates[row], "The model is unsure, and it is unlike the others asked") for row in rows]


def _dense_vectors(texts: list[str]) -> np.ndarray:
    """Folding the terms with alternating signs keeps distances nearly as they were."""
    columns = np.arange(WIDTH)
    signs = np.where(columns // DIMENSIONS % 2, -1, 1).astype(np.float32)
    return (
        distinct_terms(HashedTerms(texts).wording()) @ sparse.csr_array((signs, (columns, columns % DIMENSIONS)))
    ).toarray()
