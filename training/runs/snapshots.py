"""Freezes a project's labels for a run. Documents on the audit side never enter one."""

import gzip
import hashlib
import json
from collections.abc import Collection, Sequence
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Least

from annotation.errors import RefusedError
from annotation.formats import format_check
from annotation.labelling.truth import BY_PEOPLE, Truth, truths
from annotation.models import Kind, Origin, Project, Split
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from training.models import Snapshot

FORMAT = 1
# A task that was open longer than this was left open over a break.
LONGEST_TASK_SECONDS = 300.0
MACHINE_WEIGHT = 0.5
HUMAN = (*BY_PEOPLE, Origin.CORRECTED)


def example_of(truth: Truth) -> Example:
    weight = 1.0 if truth.origin in HUMAN else MACHINE_WEIGHT
    return Example(truth.sentence, truth.spans, str(truth.family_id), truth.unknown, weight)


def _as_row(example: Example) -> list[Any]:
    sentence = example.sentence
    place = [sentence.text, sentence.offset, sentence.document_length, sentence.hints]
    return [place, example.spans, example.group, sorted(example.unknown), example.weight]


def _from_row(row: list[Any]) -> Example:
    (text, offset, length, hints), spans, group, unknown, weight = row
    sentence = TaggerInput(text, offset, length, tuple(Span(*hint) for hint in hints))
    return Example(sentence, tuple(Span(*span) for span in spans), group, frozenset(unknown), weight)


def snapshot_take(project: Project, extra: Sequence[Truth] = ()) -> Snapshot:
    """The same labels give the same snapshot. `extra` are a teacher's labels, which are stored nowhere else."""
    settled = [*truths(project, split=Split.TRAINING), *extra]
    if not settled:
        raise RefusedError("There is nothing to train on yet. Label some sentences, or import known values.")
    return snapshot_store(
        project,
        Kind.ENTITY,
        project.label_names(),
        [_as_row(example_of(truth)) for truth in settled],
        documents={truth.document_id for truth in settled},
        examples=len(settled),
        examples_by_people=sum(truth.origin in HUMAN for truth in settled),
    )


def snapshot_store(
    project: Project, kind: Kind, labels: list[str], rows: list[Any], *, documents: Collection[int], **counts: int
) -> Snapshot:
    content = "\n".join(map(json.dumps, [{"format": FORMAT, "labels": labels}, *rows])).encode()
    digest = hashlib.sha256(content).hexdigest()
    if existing := project.snapshots.filter(digest=digest).exclude(file="").first():
        return existing
    path = f"projects/{project.key}/snapshots/{digest}.jsonl.gz"
    answers = project.annotations.filter(kind=kind, current=True, origin=Origin.PERSON, seconds__isnull=False)
    details = {
        "file": default_storage.save(path, ContentFile(gzip.compress(content, compresslevel=3))),
        "labels": labels,
        **counts,
        "labelling_seconds": answers.aggregate(spent=Sum(Least("seconds", LONGEST_TASK_SECONDS), default=0))["spent"],
    }
    with transaction.atomic():
        snapshot, _ = project.snapshots.update_or_create(digest=digest, defaults=details)
        snapshot.documents.set(documents)
    return snapshot


def snapshot_rows(snapshot: Snapshot) -> list[Any]:
    with snapshot.file.open("rb") as file, gzip.open(file) as lines:
        format_check("The snapshot", json.loads(next(lines))["format"], FORMAT)
        return [json.loads(line) for line in lines]


def snapshot_examples(snapshot: Snapshot) -> list[Example]:
    return [_from_row(row) for row in snapshot_rows(snapshot)]
