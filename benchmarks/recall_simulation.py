"""Many audits of a collection whose truth is known."""

import numpy as np

from models.estimation.drawing import Floats, probability_of
from models.recall.bounds import Audit, Flags
from models.recall.design import Ranks

CELLS_AT_ONCE = 4_000_000


def draw_many(rates: Floats, size: int, trials: int, chance: np.random.Generator) -> tuple[Ranks, Floats]:
    """The sentences that each of many audits draws, in the order of their drawing, and when each was drawn.

    One more than `size` is returned, because the next sentence's wait sets the probabilities of those before it.
    """
    drawn, times = [], []
    for count in map(len, np.array_split(range(trials), min(trials, -(-trials * len(rates) // CELLS_AT_ONCE)))):
        waits = chance.standard_exponential((count, len(rates)), np.float32) / rates.astype(np.float32)
        soonest = np.argpartition(waits, size, axis=1)[:, : size + 1]
        order = np.take_along_axis(waits, soonest, 1).argsort(axis=1)
        drawn.append(np.take_along_axis(soonest, order, 1))
        times.append(np.take_along_axis(waits, drawn[-1], 1))
    return np.concatenate(drawn), np.concatenate(times).astype(float)


def audits_of(draws: tuple[Ranks, Floats], size: int, rates: Floats, ranks: Ranks, cut: int, truth: Flags) -> Audit:
    """The audits as they stand after `size` sentences."""
    drawn, level = draws[0][:, :size], draws[1][:, size - 1 : size + 1].mean(axis=1)
    probability, least = probability_of(rates[drawn] * level[:, None]), probability_of(rates.min() * level)
    return Audit(len(ranks), cut, ranks[drawn], probability, truth[drawn], np.ones(drawn.shape, bool), least)
