"""The textbook strategies, with nothing added: baselines for the default, and there for whoever prefers them."""

from collections.abc import Sequence

import numpy as np

from models.sampling.doubt import DoubtMeter
from models.sampling.shortlist import shortlist
from models.sampling.situation import Candidate, Choice, Pool, Situation

MOST_TAGGED = 25_000
"""In a larger pool, the sentence filter picks this many for the tagger to read."""
REASONS = {
    "least_confidence": "The model's best answer is only {sure:.0%} likely",
    "normalised": "The model is unsure for a sentence of this length",
    "margin": "Two tags for one word are only {sure:.0%} apart",
    "entropy": "The model's doubt adds up to {doubt:.1f} nats over its words",
}


def choose_random(pool: Pool, situation: Situation, size: int) -> list[Choice]:
    chance = np.random.default_rng(situation.seed)
    drawn = shortlist(pool, lambda chunk: chance.random((len(chunk), 1)), size)
    return [Choice(candidate, "Chosen at random") for candidate in drawn]


def most_doubted(pool: Pool, meter: DoubtMeter, measure: str, size: int) -> list[tuple[Candidate, float]]:
    """`measure` names a field of `Doubt`."""

    def screen(chunk: Sequence[Candidate]) -> np.ndarray:
        return meter.model.relevance([candidate.sentence for candidate in chunk])[:, None]

    candidates = shortlist(pool, screen, MOST_TAGGED)
    doubts = [float(getattr(doubt, measure)) for doubt in meter.doubts(candidates)]
    return sorted(zip(candidates, doubts, strict=True), key=lambda pair: -pair[1])[:size]


def choose_doubted(pool: Pool, situation: Situation, size: int, *, measure: str) -> list[Choice]:
    if situation.meter is None:
        return choose_random(pool, situation, size)
    return [
        Choice(candidate, REASONS[measure].format(doubt=doubt, sure=1 - doubt))
        for candidate, doubt in most_doubted(pool, situation.meter, measure, size)
    ]
