"""Freezes a project's labels for a run. Documents on the audit side never enter one."""

import gzip
import hashlib
import json
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotation.errors import RefusedError
from annotation.labelling.truth import Truth, truths
from annotation.models import Origin, Project, Split
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from training.models import Snapshot

FORMAT = 1
BY_MACHINE = (Origin.WEAK, Origin.MODEL)
MACHINE_WEIGHT = 0.5


def example_of(truth: Truth) -> Example:
    weight = MACHINE_WEIGHT if truth.origin in BY_MACHINE else 1.0
    return Example(truth.sentence, truth.spans, str(truth.family_id), truth.unknown, weight)


def _as_row(example: Example) -> list[Any]:
    sentence = example.sentence
    place = [sentence.text, sentence.offset, sentence.document_length, sentence.hints]
    return [place, example.spans, example.group, sorted(example.unknown), example.weight]


def _from_row(row: list[Any]) -> Example:
    (text, offset, length, hints), spans, group, unknown, weight = row
    sentence = TaggerInput(text, offset, length, tuple(Span(*hint) for hint in hints))
    return Example(sentence, tuple(Span(*span) for span in spans), group, frozenset(unknown), weight)


def snapshot_take(project: Project) -> Snapshot:
    """The same labels give the same snapshot."""
    labels = project.label_names()
    settled = list(truths(project, split=Split.TRAINING))
    if not settled:
        raise RefusedError("There is nothing to train on yet. Label some sentences, or import known values.")
    rows = [{"format": FORMAT, "labels": labels}, *(_as_row(example_of(truth)) for truth in settled)]
    content = "\n".join(map(json.dumps, rows)).encode()
    digest = hashlib.sha256(content).hexdigest()
    if existing := project.snapshots.filter(digest=digest).first():
        return existing
    path = f"projects/{project.key}/snapshots/{digest}.jsonl.gz"
    details = {
        "file": default_storage.save(path, ContentFile(gzip.compress(content, compresslevel=3))),
        "labels": labels,
        "examples": len(settled),
        "examples_by_people": sum(truth.origin not in BY_MACHINE for truth in settled),
    }
    with transaction.atomic():
        snapshot, _ = project.snapshots.get_or_create(digest=digest, defaults=details)
        snapshot.documents.set({truth.document_id for truth in settled})
    return snapshot


def snapshot_examples(snapshot: Snapshot) -> list[Example]:
    with snapshot.file.open("rb") as file, gzip.open(file) as lines:
        next(lines)
        return [_from_row(json.loads(line)) for line in lines]
