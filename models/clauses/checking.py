"""The order in which a reviewer checks passages, which follows the reviewer's decisions at once."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from models.sampling.terms import HashedTerms, distinct_terms
from models.tagging.logistic import fit_correction

WORTH_READING = 0.04
"""Below this probability, the checking screen says that going on has stopped paying."""
_PENALTY = 1.0
_AFTER_A_REJECTION = np.log(0.6)
_BIAS = 0.2


class QueuedPassage(NamedTuple):
    contract: int
    text: str
    probability: float
    accepted: bool = False


def reranked(waiting: Sequence[QueuedPassage], judged: Sequence[QueuedPassage]) -> np.ndarray:
    """Work out the chance that each of one topic's waiting passages is accepted, given the decisions so far.

    A passage follows those that are worded like it, and falls with each rejection in its own contract.
    """
    passages, decided = [*judged, *waiting], len(judged)
    logits = logit(np.clip([one.probability for one in passages], 1e-4, 1 - 1e-4))
    if judged and waiting:
        terms = distinct_terms(HashedTerms([one.text for one in passages]).wording())
        known = terms[:, np.unique(terms[:decided].indices)]
        inputs = sparse.hstack([known, np.full((len(passages), 1), _BIAS)], format="csr")
        wanted = np.array([one.accepted for one in judged])
        weights = fit_correction(inputs[:decided], wanted, np.ones(decided), offsets=logits[:decided], penalty=_PENALTY)
        logits += inputs @ weights
    rejections = Counter(one.contract for one in judged if not one.accepted)
    return expit(logits[decided:] + _AFTER_A_REJECTION * np.array([rejections[one.contract] for one in waiting]))
