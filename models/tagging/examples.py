"""Check training examples and split them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from models.folder import ModelError
from models.tagging.interface import Example


def usable_examples(examples: Sequence[Example], labels: Sequence[str]) -> list[Example]:
    """Drop blank and weightless sentences, and spans whose label is not being trained."""
    if not labels or len(set(labels)) < len(labels):
        raise ModelError("Training needs at least one label, each named once.")
    usable = []
    for example in examples:
        text = example.sentence.text
        spans = tuple(sorted(span for span in example.spans if span.label in labels))
        for span in spans:
            if not 0 <= span.start < span.end <= len(text):
                raise ModelError(f"A {span.label} span ({span.start} to {span.end}) lies outside its sentence.")
        if text.strip() and example.weight > 0:
            usable.append(replace(example, spans=spans))
    if not usable:
        raise ModelError("There are no labelled sentences to train on.")
    return usable


def validation_groups(examples: Sequence[Example], share: float) -> set[str]:
    """Choose whole groups that hold about `share` of the examples.

    Groups are tried in the order of their hashes, so much the same ones are chosen as a project grows. One that would
    take far more than the share, or over a third of some label's spans, stays in training; there may be none to spare.
    """
    holdings: dict[str, Counter[str | None]] = defaultdict(Counter)
    for example in examples:
        holdings[example.group].update([None, *(span.label for span in example.spans)])
    totals = sum(holdings.values(), Counter())
    wanted = share * len(examples)
    limits = {key: total / 3 for key, total in totals.items()} | {None: min(2 * wanted, len(examples) / 2)}
    chosen = set()
    held: Counter[str | None] = Counter()
    for group in sorted(holdings, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if held[None] < wanted and all(held[key] + count <= limits[key] for key, count in holdings[group].items()):
            chosen.add(group)
            held += holdings[group]
    return chosen
