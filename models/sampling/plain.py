"""The textbook strategies, with nothing added: baselines for the default, and there for whoever prefers them."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from models.sampling.query import Choice, Pool, PoolSentence, QueryContext
from models.sampling.shortlist import shortlist
from models.sampling.uncertainty import UncertaintyMeter

MOST_TAGGED = 25_000
"""In a larger pool, the sentence filter picks this many for the tagger to read."""
MOST_REFINED = 3000
REASONS = {
    "least_confidence": "The model's best answer is only {sure:.0%} likely",
    "normalised": "The model is unsure for a sentence of this length",
    "margin": "Two tags for one word are only {sure:.0%} apart",
    "entropy": "The model's uncertainty adds up to {value:.1f} nats over its words",
}


def choose_random(pool: Pool, query: QueryContext, size: int) -> list[Choice]:
    chance = np.random.default_rng(query.seed)
    drawn = shortlist(pool, lambda chunk: chance.random((len(chunk), 1)), size)
    return [Choice(candidate, "Chosen at random") for candidate in drawn]


def most_uncertain(
    pool: Pool, meter: UncertaintyMeter, measure: str, size: int, least: int
) -> list[tuple[PoolSentence, float]]:
    """Return from `least` to `size` sentences with their `measure`, a field of `Uncertainty`, highest first."""

    def screen(chunk: Sequence[PoolSentence]) -> np.ndarray:
        return meter.model.relevance([candidate.sentence for candidate in chunk])[:, None]

    candidates = shortlist(pool, screen, MOST_TAGGED)

    def ranked(candidates: Sequence[PoolSentence]) -> list[tuple[PoolSentence, float]]:
        values = [float(getattr(measured, measure)) for measured in meter.measure(candidates)]
        return sorted(zip(candidates, values, strict=True), key=lambda pair: -pair[1])

    candidates = [candidate for candidate, _ in ranked(candidates)[:MOST_REFINED]]
    return ranked(list(compress(candidates, meter.refine(candidates, least))))[:size]


def choose_uncertain(pool: Pool, query: QueryContext, size: int, *, measure: str) -> list[Choice]:
    if query.meter is None:
        return choose_random(pool, query, size)
    return [
        Choice(candidate, REASONS[measure].format(value=value, sure=1 - value))
        for candidate, value in most_uncertain(pool, query.meter, measure, size, size)
    ]
