"""Takes files in. Nothing parses them here: that is a job of its own, where a crash harms no other file."""

import hashlib
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path, PurePosixPath
from typing import Literal

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.activity.log import activity_record
from annotation.core.storable import storable
from annotation.documents.metadata import Metadata, folder_path, metadata_set
from annotation.job_table import READING_JOBS, AnnotationJob
from annotation.jobs.services import job_enqueue
from annotation.models import Document, DocumentState, Job, Project
from annotation.models.activity import Action
from lexiscan.reading import ReadError, Source, find_sources

LONGEST_NAME = 1000
CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Intake:
    """What became of one file."""

    name: str
    outcome: Literal["accepted", "duplicate", "refused"]
    document: Document | None = None
    job: Job | None = None
    error: str = ""


def document_ingest(
    project: Project, source: Source, *, name: str | None = None, send: bool = True, metadata: Metadata | None = None
) -> Intake:
    """Store one file and queue its reading. One that is already there only takes the metadata."""
    # A file name can hold bytes that are not text, which no database stores.
    name = storable((name or source.name).encode(errors="replace").decode())
    try:
        data = source.read_bytes()
    except ReadError as error:
        # A mistyped path is no contract that went missing.
        document = _refusal_store(project, name, str(error)) if os.path.lexists(source.path) else None
        intake = Intake(name, "refused", document, error=str(error))
    else:
        intake = _stored(project, name, data, send=send)
        _refusals_clear(project, name)
    if metadata and intake.document:
        metadata_set(project.documents.filter(pk=intake.document.pk), metadata)
    return intake


def _named(name: str) -> dict[str, str]:
    return {"name": name, "folder": folder_path(name.rpartition("/")[0])}


def _refusal_digest(name: str) -> str:
    return hashlib.sha256(f"refused\0{name}".encode()).hexdigest()


@transaction.atomic
def _refusal_store(project: Project, name: str, error: str) -> Document:
    """Keep the name and the reason as a failed contract with no file, so that a locked archive is not forgotten."""
    reason = {"state": DocumentState.FAILED, "error": storable(error)}
    document, created = project.documents.update_or_create(
        sha256=_refusal_digest(name), defaults=reason, create_defaults=reason | _named(name)
    )
    if created:
        activity_record(project, Action.UPLOAD, f"Could not take {name} (contract {document.pk}).")
    return document


def _refusals_clear(project: Project, name: str) -> None:
    """A file that arrives whole ends the refusal of its name, and of the archives that it lay in."""
    parts = name.split("/")
    digests = [_refusal_digest("/".join(parts[: count + 1])) for count in range(len(parts))]
    if (refused := project.documents.filter(sha256__in=digests)).exists():
        refused.delete()


def _stored(project: Project, name: str, data: bytes, *, send: bool) -> Intake:
    digest = hashlib.sha256(data).hexdigest()
    document = project.documents.filter(sha256=digest).first()
    if document is None:
        stored = _original_store(project, digest, data)
        with transaction.atomic():
            document, created = project.documents.get_or_create(
                sha256=digest, defaults=_named(name) | {"original": stored}
            )
            if created:
                return _accepted(document, send=send)
        default_storage.delete(stored)
    if document.state == DocumentState.FAILED:
        if not default_storage.exists(document.original.name or ""):
            project.documents.filter(pk=document.pk).update(original=_original_store(project, digest, data))
        with transaction.atomic():
            # The name tells the format, so sending the file under a better one may be the cure.
            if _reopen(document, name=name):
                return _accepted(document, send=send)
    jobs = project.jobs.filter(kind__in=READING_JOBS, subject=document_subject(document)).order_by()
    return Intake(name, "duplicate", document, next((job for job in jobs if not job.finished), None))


def _original_store(project: Project, digest: str, data: bytes) -> str:
    """Under a name of its own, so that two uploads of one file at once cannot overwrite or delete each other's."""
    name = f"projects/{project.key}/originals/{digest}-{secrets.token_hex(4)}"
    try:
        return default_storage.save(name, ContentFile(data))
    except OSError:
        with suppress(OSError):
            default_storage.delete(name)
        raise


def _accepted(document: Document, *, send: bool) -> Intake:
    activity_record(document.project, Action.UPLOAD, f"Uploaded {document.name} (contract {document.pk}).")
    return Intake(document.name, "accepted", document, _job_for(document, send=send))


def document_subject(document: Document) -> str:
    """The subject of the jobs that read this document."""
    return f"document {document.pk}"


def _job_for(document: Document, *, send: bool) -> Job:
    kind = AnnotationJob.READ_SCAN if document.pages_to_ocr else AnnotationJob.READ
    options = {"document": document.pk}
    return job_enqueue(document.project, kind, subject=document_subject(document), options=options, send=send)


def _reopen(document: Document, **changes: str) -> bool:
    failed = Document.objects.filter(pk=document.pk, state=DocumentState.FAILED).exclude(original="")
    reopened = failed.update(state=DocumentState.WAITING, error="", **changes)
    document.refresh_from_db()
    return bool(reopened)


@transaction.atomic
def document_queue(document: Document, *, send: bool = True) -> Job | None:
    """Read a failed document again, if its file was stored. Any other is left alone."""
    return _job_for(document, send=send) if _reopen(document) else None


def documents_retry(project: Project, documents: Iterable[Document] | None = None) -> int:
    """Read the failed ones among these again, or all that failed. Returns how many."""
    chosen = project.documents.filter(state=DocumentState.FAILED) if documents is None else documents
    failed = [one for one in chosen if (one.project_id, one.state) == (project.pk, DocumentState.FAILED)]
    return sum(document_queue(document) is not None for document in failed)


@contextmanager
def upload_on_disk(upload: UploadedFile) -> Iterator[Path]:
    """Give an upload a path for the length of the block."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + PurePosixPath(upload.name or "").suffix[:20])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path


def uploads_ingest(
    project: Project, uploads: Iterable[UploadedFile], names: Sequence[str] = (), metadata: Metadata | None = None
) -> Iterator[Intake]:
    """Take in uploaded files and archives. `names` stand in for the uploads' own, which have lost their folders."""
    for upload, given in zip(uploads, chain(names, repeat("")), strict=False):
        name = CONTROL.sub("", given).strip("/ ")[-LONGEST_NAME:] or upload.name
        with upload_on_disk(upload) as path:
            for source in find_sources([path]):
                inner = source.name.removeprefix(str(path))
                yield document_ingest(project, source, name=f"{name}{inner}", metadata=metadata)
