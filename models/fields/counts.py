"""Probabilities for a field with many values, given how many a contract usually has (a cardinality potential).

A set of options scores the sum of theirs, plus a weight if it has none, one or two. So a field learns that a lease has
a landlord, or that two parties are likelier than one, and the best candidates then need less evidence of their own.
"""

from typing import NamedTuple

import numpy as np

COUNTS = 3
_SUREST = 15.0  # Beyond this score the odds' squares lose the smaller odds to rounding.


class Sets(NamedTuple):
    """Sums over all the sets of options that each contract allows."""

    log_total: np.ndarray
    """For each contract, the log-sum-exp of the sets' scores."""
    options: np.ndarray
    """For each option, the probability that it is in the set."""
    counts: np.ndarray
    """For each contract and count, the probability that the set has that many options."""


def sum_over_sets(scores: np.ndarray, firsts: np.ndarray, count_weights: np.ndarray) -> Sets:
    """`firsts` holds each contract's first option, and `count_weights` a row of `COUNTS` weights for each contract."""
    contract_of = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(scores)))
    odds = np.exp(np.minimum(scores, _SUREST))
    none = np.exp(-np.add.reduceat(np.log1p(odds), firsts))
    total, squares = np.add.reduceat(odds, firsts), np.add.reduceat(odds**2, firsts)
    independent = none[:, None] * np.stack([np.ones_like(total), total, (total**2 - squares) / 2], axis=1)
    lifts = np.expm1(count_weights) * np.ones_like(independent)
    scale = 1 + (lifts * independent).sum(axis=1)
    alone_or_paired = lifts[contract_of, 1] + lifts[contract_of, 2] * (total[contract_of] - odds)
    options = odds * (1 / (1 + odds) + none[contract_of] * alone_or_paired) / scale[contract_of]
    log_total = np.add.reduceat(np.logaddexp(0, scores), firsts) + np.log(scale)
    return Sets(log_total, options.clip(0, 1), (lifts + 1) * independent / scale[:, None])
