"""What more work would buy: a closer bound from a larger audit, or a higher recall from a lower cut-off."""

from typing import NamedTuple

import numpy as np

from models.estimation.drawing import Floats
from models.recall.bounds import RISK, TINY, Audit, measure, recall_at_least
from models.recall.design import rates_by_rank

DEPTHS = 120
LEVELS = 48


class Depths(NamedTuple):
    """How far down the ranking a recall is reached. None where it never is."""

    likely: int | None
    assured: int | None


def depths_for(audit: Audit, target: float) -> Depths:
    """Find how far down the ranking the target is reached, probably and with 95% confidence."""
    ladder = np.unique(
        np.append(np.geomspace(audit.cut + 1, audit.size + 1, DEPTHS).round().astype(int) - 1, audit.cut)
    )
    recall = measure(audit, ladder)
    likely, assured = (ladder[figures >= target] for figures in (recall.value, recall.low))
    return Depths(*(int(depths[0]) if len(depths) else None for depths in (likely, assured)))


def lows_after(audit: Audit, exposure: Floats, more: Floats) -> Floats:
    """The lower bound to expect at the cut-off after so many more sentences, drawn for this topic alone.

    `exposure` is by rank. The forecast takes the present estimate for the truth.
    """
    edges, cut = np.arange(audit.size + 1), audit.cut
    worst, usual = (-np.diff(audit.deeper(edges, usual=usual)) for usual in (False, True))
    rates, undrawn = rates_by_rank(audit.size, cut), np.ones(audit.size, bool)
    undrawn[audit.ranks] = False
    hits, met, reach = audit.relevant & ~audit.misses, audit.misses.sum(), audit.reach()
    found, expected = audit.total(hits), (met + 0.5) / audit.reach(usual=True)

    def noise(exposed: Floats) -> float:
        """Up to a factor, the variance of the count of what was found."""
        return float(np.sum(1 / np.expm1(np.clip(exposed[:cut], TINY, 50)) / np.sqrt(edges[1 : cut + 1]))) + TINY

    drawn, lows = [], []
    for level in np.append(0, np.geomspace(50, 20 / rates.min(), LEVELS)):
        chance = -np.expm1(np.minimum(exposure - rates * level, 0)) * undrawn
        margin = (found - audit.total(hits, RISK)) * np.sqrt(
            noise(np.maximum(exposure, rates * level)) / noise(exposure)
        )
        met_then, reach_then = met + expected * (usual @ chance), np.minimum(reach + worst @ chance, 1)
        drawn.append(chance.sum())
        lows.append(recall_at_least(found, found - margin, met_then, reach_then))
        if drawn[-1] >= more.max():
            break
    return np.interp(more, drawn, lows)
