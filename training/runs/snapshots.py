"""Freezes a project's labels for a run. Documents on the test side never enter one."""

import gzip
import hashlib
import json
from collections.abc import Collection
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Least

from annotation.formats import format_check
from annotation.models import Kind, Origin, Project
from training.models import Snapshot

FORMAT = 1
# A task that was open longer than this was left open over a break.
LONGEST_TASK_SECONDS = 300.0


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
