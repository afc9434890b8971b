"""The default strategy: the most to learn for the least reading."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from models.sampling.diversity import QueryBatch
from models.sampling.pre_ranker import PreRanker
from models.sampling.query import Choice, Pool, PoolSentence, QueryContext
from models.sampling.shortlist import shortlist

SHORTLIST = 3000
SPOT_CHECK_EVERY = 25
"""One task in this many comes from what the models pass over, so that their blind spots are found."""
UNCERTAIN, DISPUTED, LIKELY = 1.0, 0.7, 0.3
"""The worth of the tagger's uncertainty, of its disagreement with the pre-ranker and of a label's mere presence."""
UNREFINED = 0.1
RARITY_POWER = 0.3
FOCUS_TURNS = 4
"""The tasks for a label in focus, for each one that goes to any label."""
NEW_UNTIL = (15, 300)
"""A label counts as new until this many sentences have shown it, or this many were checked for it."""
_SEEN_BEFORE = 20
_USUAL_F1 = 0.75


def choose_default(pool: Pool, query: QueryContext, size: int) -> list[Choice]:
    """Choose the sentences whose answers are worth most for their length."""
    chance = np.random.default_rng(query.seed)
    chunks = filter(None, pool)
    if not (first := next(chunks, None)):
        return []
    pre_ranker = PreRanker(query, [candidate.sentence for candidate in first], chance)

    def screen(chunk: Sequence[PoolSentence]) -> np.ndarray:
        # The noise draws a sample that favours likely sentences. The very likeliest would be copies of one clause.
        logs = 2 * np.log(pre_ranker.chances([candidate.sentence for candidate in chunk]) + 1e-9)
        scores = np.column_stack([np.zeros(len(chunk)), logs])
        return scores + chance.gumbel(size=scores.shape)

    keep = max(SHORTLIST // (len(query.labels) + 1), size)
    candidates = shortlist(chain([first], chunks), screen, keep)
    if not candidates:
        return []
    sentences = [candidate.sentence for candidate in candidates]
    likely = pre_ranker.chances(sentences)
    needs = label_needs(query)
    turns = _turns(query)

    def gains(found: np.ndarray, unsure: np.ndarray) -> np.ndarray:
        return (UNCERTAIN * unsure + DISPUTED * np.abs(likely - found) + LIKELY * likely) * needs

    found, unsure = _tagger_view(candidates, query)
    batch = QueryBatch(candidates, gains(found, unsure), query.asked)
    if query.meter:
        # The encoder has time for a few hundred sentences only. The others keep a part of their worth.
        order = batch.leaders(turns)
        refined = np.zeros(len(candidates), bool)
        refined[order] = query.meter.refine([candidates[row] for row in order], size)
        found, unsure = _tagger_view(candidates, query)
        batch.revise(gains(found, unsure) * np.where(refined, 1, UNREFINED)[:, None])
    passed_over = likely.max(axis=1) < 0.1
    if query.meter and (threshold := query.meter.model.threshold):
        passed_over = query.meter.model.relevance(sentences) < threshold

    choices = []
    for place in range(1, min(size, len(candidates)) + 1):
        # The shortlist begins with a plain random sample.
        row = None if place % SPOT_CHECK_EVERY else batch.take_first(passed_over)
        if row is None:
            row, column = batch.take_best(turns[place % len(turns)])
            label = pre_ranker.labels[column]
            reason = _reason(candidates[row], label, likely[row, column], found[row, column], unsure[row, column])
            reason += ", the label that most needs examples" if needs[column] == needs.max() > needs.min() else ""
        else:
            reason = "A spot check of the sentences that seem to hold nothing"
        choices.append(Choice(candidates[row], reason))
    return choices


def _turns(query: QueryContext) -> list[int | None]:
    """The labels for which the places in a batch are filled in turn. None is any label."""
    labels = list(query.labels)
    if query.focus in labels:
        return [None, *[labels.index(query.focus)] * FOCUS_TURNS]
    shown, checked = NEW_UNTIL
    new = [
        column
        for column, label in enumerate(labels)
        if label not in query.known
        and sum(any(span.label == label for span in example.spans) for example in query.examples) < shown
        and sum(label not in example.unknown for example in query.examples) < checked
    ]
    # Where all are new, none is behind.
    return [None] if len(new) == len(labels) else [*[None] * (1 + len(new) // 3), *new]


def label_needs(query: QueryContext) -> np.ndarray:
    """Higher for the labels that few sentences have shown, and for those that the tagger is measured to be weak on."""
    seen = Counter(label for example in query.examples for label in {span.label for span in example.spans})
    rarity = np.array([_SEEN_BEFORE + seen[label] for label in query.labels], float) ** -RARITY_POWER
    return rarity * [1.5 - query.f1.get(label, _USUAL_F1) for label in query.labels]


def _tagger_view(candidates: Sequence[PoolSentence], query: QueryContext) -> np.ndarray:
    """The tagger's `found` and `unsure` for the query's labels. Both are 0 for a label that no tagger knows."""
    view = np.zeros((2, len(candidates), len(query.labels)))
    if meter := query.meter:
        measured = np.array([(each.found, each.unsure) for each in meter.measure(candidates)])
        for column, label in enumerate(query.labels):
            if label in meter.model.labels:
                view[:, :, column] = measured[:, :, meter.model.labels.index(label)].T
    return view


def _reason(candidate: PoolSentence, label: str, likely: float, found: float, unsure: float) -> str:
    if unsure > max(0.2, abs(likely - found)):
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
