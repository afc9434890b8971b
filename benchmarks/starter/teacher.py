"""Let a project's tagger, which reads with a pretrained encoder, fill in the labels that the public sets lack.

CUAD gives no term and Kleister no end date. The encoder is slow, so only sentences that name a time are read.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from lexiscan.values.dates import find_dates
from lexiscan.values.durations import find_durations
from lexiscan.values.text import fold
from models.encoders.encoder import Encoder
from models.tagging.contextual.training import Learner
from models.tagging.interface import Example
from models.tagging.model import load_model
from models.text.spans import Span

LABELS = ("EDATE", "TDATE", "TERM")
_LACKING = frozenset(("TDATE", "TERM"))
_WORDS = {"written": 14_000, "marked": 14_000, "hinted": 8_000, "plain": 6_000}
"""What the teacher learns from: of the written contracts, and of public sentences with a span, a hint or neither."""
_SURE, _DOUBTFUL = 0.8, 0.3
_LONGEST = 120


def train_teacher(public: Sequence[Example], written: Sequence[Example], encoder: Encoder, folder: Path) -> None:
    groups: dict[str, list[Example]] = {name: [] for name in _WORDS}
    groups["written"] = list(filter(_names_a_time, written))
    for example in filter(_names_a_time, public):
        if any(span.label in _LACKING for span in example.spans):
            groups["marked"].append(example)
        elif "TERM" not in example.unknown or any(span.label == "EDATE" for span in example.spans):
            groups["hinted" if _is_hinted(example) else "plain"].append(example)
    lessons = [replace(one, weight=1) for name, group in groups.items() for one in _sample(group, _WORDS[name])]
    Learner(lessons, LABELS, encoder=encoder).train(folder, name="teacher")


def taught(examples: Sequence[Example], teacher: Path) -> list[Example]:
    """The examples, with the unknown labels of hinted sentences settled wherever the teacher is sure."""
    asked = [
        number
        for number, example in enumerate(examples)
        if any(hint.label in example.unknown & _LACKING for hint in example.sentence.hints)
    ]
    answers = load_model(teacher).predict([examples[number].sentence for number in asked], filtered=False)
    settled = list(examples)
    for number, answer in zip(asked, answers, strict=True):
        example = examples[number]
        new = [
            s for s in answer.spans if s.label in example.unknown & _LACKING and not any(map(s.overlaps, example.spans))
        ]
        sure = [Span(*span[:3]) for span in new if span.confidence >= _SURE]
        if len(sure) == len(new) and (sure or answer.uncertainty < _DOUBTFUL):
            spans = tuple(sorted([*example.spans, *sure]))
            settled[number] = replace(example, spans=spans, unknown=example.unknown - _LACKING)
    return settled


def _names_a_time(example: Example) -> bool:
    folded = fold(example.sentence.text)
    return len(folded.split()) <= _LONGEST and bool(find_durations(folded) or find_dates(folded))


def _is_hinted(example: Example) -> bool:
    return any(hint.label in LABELS for hint in example.sentence.hints)


def _sample(examples: list[Example], words: int) -> list[Example]:
    shuffled = random.Random(0).sample(examples, len(examples))
    totals = accumulate(len(example.sentence.text.split()) for example in shuffled)
    return [example for example, total in zip(shuffled, totals, strict=True) if total <= words]
