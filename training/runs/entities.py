"""What a tagger learns from, frozen for a run."""

from collections.abc import Sequence
from typing import Any

from annotation.errors import RefusedError
from annotation.labelling.gold.entities import GoldLabel, gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Kind, Origin, Project, Split
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from training.models import Snapshot
from training.runs.snapshots import snapshot_rows, snapshot_store

MACHINE_WEIGHT = 0.5
HUMAN = (*BY_PEOPLE, Origin.CORRECTED)


def example_of(gold: GoldLabel) -> Example:
    weight = 1.0 if gold.origin in HUMAN else MACHINE_WEIGHT
    return Example(gold.sentence, gold.spans, gold.group, gold.unknown, weight)


def _as_row(example: Example) -> list[Any]:
    sentence = example.sentence
    place = [sentence.text, sentence.offset, sentence.document_length, sentence.hints]
    return [place, example.spans, example.group, sorted(example.unknown), example.weight]


def _from_row(row: list[Any]) -> Example:
    (text, offset, length, hints), spans, group, unknown, weight = row
    sentence = TaggerInput(text, offset, length, tuple(Span(*hint) for hint in hints))
    return Example(sentence, tuple(Span(*span) for span in spans), group, frozenset(unknown), weight)


def snapshot_take(project: Project, extra: Sequence[GoldLabel] = ()) -> Snapshot:
    """The same labels give the same snapshot. `extra` are a teacher's labels, which are stored nowhere else."""
    settled = [*gold_labels(project, split=Split.TRAINING), *extra]
    if not settled:
        raise RefusedError("There is nothing to train on yet. Label some sentences, or import known values.")
    return snapshot_store(
        project,
        Kind.ENTITY,
        project.label_names(),
        [_as_row(example_of(gold)) for gold in settled],
        documents={gold.document_id for gold in settled},
        examples=len(settled),
        examples_by_people=sum(gold.origin in HUMAN for gold in settled),
    )


def snapshot_examples(snapshot: Snapshot) -> list[Example]:
    return [_from_row(row) for row in snapshot_rows(snapshot)]
