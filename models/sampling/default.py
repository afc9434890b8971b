"""The default strategy: the most to learn for the least reading."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from models.sampling.scouts import Scouts
from models.sampling.shortlist import shortlist
from models.sampling.situation import Candidate, Choice, Pool, Situation
from models.sampling.variety import Batch

SHORTLIST = 3000
SPOT_CHECK_EVERY = 25
"""One task in this many comes from what the models pass over, so that their blind spots are found."""
TORN, DISPUTED, LIKELY = 1.0, 0.7, 0.3
"""What the tagger's doubt, its disagreement with the scout and the mere presence of a label are each worth."""
RARITY_POWER = 0.3
_SEEN_BEFORE = 20
_USUAL_F1 = 0.75


def choose_default(pool: Pool, situation: Situation, size: int) -> list[Choice]:
    chance = np.random.default_rng(situation.seed)
    chunks = filter(None, pool)
    if not (first := next(chunks, None)):
        return []
    scouts = Scouts(situation, [candidate.sentence for candidate in first], chance)

    def screen(chunk: Sequence[Candidate]) -> np.ndarray:
        # The noise draws a sample that favours likely sentences. The very likeliest would be copies of one clause.
        logs = 2 * np.log(scouts.chances([candidate.sentence for candidate in chunk]) + 1e-9)
        scores = np.column_stack([np.zeros(len(chunk)), logs])
        return scores + chance.gumbel(size=scores.shape)

    keep = max(SHORTLIST // (len(situation.labels) + 1), size)
    candidates = shortlist(chain([first], chunks), screen, keep)
    if not candidates:
        return []
    sentences = [candidate.sentence for candidate in candidates]
    likely = scouts.chances(sentences)
    found, torn = _tagger_view(candidates, situation)
    gains = TORN * torn + DISPUTED * np.abs(likely - found) + LIKELY * likely
    needs = label_needs(situation)
    passed_over = likely.max(axis=1) < 0.1
    if situation.meter and (threshold := situation.meter.model.threshold):
        passed_over = situation.meter.model.relevance(sentences) < threshold

    batch, choices = Batch(candidates, gains * needs, situation.asked), []
    for place in range(1, min(size, len(candidates)) + 1):
        # The shortlist begins with a plain random sample.
        row = None if place % SPOT_CHECK_EVERY else batch.take_first(passed_over)
        if row is None:
            row, column = batch.take_best()
            label = scouts.labels[column]
            reason = _reason(candidates[row], label, likely[row, column], found[row, column], torn[row, column])
            reason += ", the label that most needs examples" if needs[column] == needs.max() > needs.min() else ""
        else:
            reason = "A spot check of the sentences that seem to hold nothing"
        choices.append(Choice(candidates[row], reason))
    return choices


def label_needs(situation: Situation) -> np.ndarray:
    """Higher for the labels that few sentences have shown, and for those that the tagger is measured to be weak on."""
    seen = Counter(label for example in situation.examples for label in {span.label for span in example.spans})
    rarity = np.array([_SEEN_BEFORE + seen[label] for label in situation.labels], float) ** -RARITY_POWER
    return rarity * [1.5 - situation.f1.get(label, _USUAL_F1) for label in situation.labels]


def _tagger_view(candidates: Sequence[Candidate], situation: Situation) -> np.ndarray:
    """`Doubt.found` and `Doubt.torn` for the situation's labels. Both are 0 for a label that no tagger knows."""
    view = np.zeros((2, len(candidates), len(situation.labels)))
    if meter := situation.meter:
        measured = np.array([(doubt.found, doubt.torn) for doubt in meter.doubts(candidates)])
        for column, label in enumerate(situation.labels):
            if label in meter.model.labels:
                view[:, :, column] = measured[:, :, meter.model.labels.index(label)].T
    return view


def _reason(candidate: Candidate, label: str, likely: float, found: float, torn: float) -> str:
    if torn > max(0.2, abs(likely - found)):
        return f"The model is unsure about {label}"
    if found >= 0.5:
        return f"The model may be wrong to see {label}" if likely < 0.5 else f"New wording for {label}"
    if any(hint.label == label for hint in candidate.sentence.hints):
        return f"The patterns suggest {label}"
    return (
        f"Its words or its place suggest {label}"
        if likely >= 0.05
        else f"Unlike any asked so far, and may hold {label}"
    )
