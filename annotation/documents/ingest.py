"""Takes files in. Reading them is a job of its own."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.jobs.services import job_enqueue
from annotation.models import Document, DocumentState, Job, Project
from lexiscan.reading import ReadError, Source, find_sources, pages_to_ocr


@dataclass(frozen=True)
class Intake:
    """What became of one file."""

    name: str
    outcome: Literal["accepted", "duplicate", "refused"]
    document: Document | None = None
    job: Job | None = None
    error: str = ""


def document_ingest(project: Project, source: Source, *, name: str | None = None, send: bool = True) -> Intake:
    # A file name can hold bytes that are not text, which no database stores.
    name = (name or source.name).encode(errors="replace").decode()
    try:
        data = source.read_bytes()
    except ReadError as error:
        return Intake(name, "refused", error=str(error))
    digest = hashlib.sha256(data).hexdigest()
    document = project.documents.filter(sha256=digest).first()
    if document is None:
        stored = default_storage.save(f"projects/{project.key}/originals/{digest}", ContentFile(data))
        details = {"name": name, "original": stored, "pages_to_ocr": pages_to_ocr(data, name)}
        with transaction.atomic():
            document, created = project.documents.get_or_create(sha256=digest, defaults=details)
            if created:
                return Intake(name, "accepted", document, document_queue(document, send=send))
        default_storage.delete(stored)
    if document.state == DocumentState.FAILED:
        # The name tells the format, so sending the file under a better one may be the cure.
        document.name = name
        return Intake(name, "accepted", document, document_queue(document, send=send))
    unfinished = project.jobs.filter(subject=document_subject(document), finished_at=None).first()
    return Intake(name, "duplicate", document, unfinished)


def document_subject(document: Document) -> str:
    return f"document {document.pk}"


@transaction.atomic
def document_queue(document: Document, *, send: bool = True) -> Job:
    document.state, document.error = DocumentState.WAITING, ""
    document.save(update_fields=["name", "state", "error"])
    kind = "scan" if document.pages_to_ocr else "read"
    options = {"document": document.pk}
    return job_enqueue(document.project, kind, subject=document_subject(document), options=options, send=send)


@contextmanager
def upload_on_disk(upload: UploadedFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + PurePosixPath(upload.name or "").suffix[:20])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path


def uploads_ingest(project: Project, uploads: Iterable[UploadedFile]) -> Iterator[Intake]:
    for upload in uploads:
        with upload_on_disk(upload) as path:
            for source in find_sources([path]):
                yield document_ingest(project, source, name=f"{upload.name}{source.name.removeprefix(str(path))}")
