"""How many unlisted contracts have a clause, from a random sample of them that people read in full.

The bound is the exact hypergeometric one. It uses no score, so it holds however well a clause is hidden from the model.
"""

from bisect import bisect_left
from math import exp, lgamma

RISK = 0.05
WORDS_AN_HOUR = 18_000
"""A lawyer who looks through a contract for a few kinds of clause is assumed to read 300 words a minute."""


def _log_choose(size: int, chosen: int) -> float:
    return lgamma(size + 1) - lgamma(chosen + 1) - lgamma(size - chosen + 1)


def contracts_at_most(unlisted: int, read: int, met: int) -> int:
    """Bound, with 95% confidence, how many of the unlisted contracts have the clause, if `met` of those read did."""

    def ruled_out(total: int) -> bool:
        counts = range(max(0, read - (unlisted - total)), met + 1)
        ways = (_log_choose(total, count) + _log_choose(unlisted - total, read - count) for count in counts)
        return sum(exp(way - _log_choose(unlisted, read)) for way in ways) <= RISK

    return met + bisect_left(range(met + 1, unlisted - read + met + 1), True, key=ruled_out)


def contracts_about(expected_unread: float, expected_read: float, unread: int, read: int, met: int) -> float:
    """Estimate how many unread contracts have the clause: the model's expectation, corrected by the audit.

    The correction goes by count and not by score, since the clauses that a model misses are those it scores low.
    """
    prior = 1 / max(expected_unread / max(unread, 1), 0.01)  # in contracts: as many as hold one expected miss
    return max(0, expected_unread + unread * (met - expected_read) / (read + prior))
