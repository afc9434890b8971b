"""The records of a project's contracts, made by its promoted model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.db.models import QuerySet

from annotation.documents.reading import document_restore
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.models import Document, DocumentState, Job, Project
from lexiscan.extraction import Extractor
from lexiscan.record import Record
from lexiscan.values.dates import DateOrder
from training.models import ModelVersion, StoredRecord
from training.registry.services import promoted_version
from training.registry.storage import starter_name, version_folder


@lru_cache(maxsize=2)
def _extractor(folder: Path, date_order: DateOrder | None) -> Extractor:
    return Extractor(folder, date_order=date_order)


@dataclass(frozen=True)
class Recipe:
    version: ModelVersion | None
    date_order: DateOrder | None

    @classmethod
    def of(cls, project: Project) -> "Recipe":
        return cls(promoted_version(project), project.chosen_date_order)

    @property
    def model(self) -> str:
        return self.version.name if self.version else starter_name()

    def __str__(self) -> str:
        return f"{self.model} {self.date_order or ''}".strip()


def record_make(document: Document, recipe: Recipe) -> Record:
    extractor = _extractor(version_folder(recipe.version), recipe.date_order)
    record = extractor.record(document_restore(document), document.name)
    details = {"version": recipe.version, "recipe": str(recipe), "needs_review": record.needs_review}
    StoredRecord.objects.update_or_create(document=document, defaults=details | {"data": record.to_dict()})
    return record


def record_of(document: Document, recipe: Recipe | None = None) -> Record:
    """The stored record or, if there is none or it was not made by `recipe`, a new one."""
    if document.state != DocumentState.READ:
        return Record.failed(document.name, document.error or "The contract has not been read yet.")
    stored = getattr(document, "record", None)
    if stored and (recipe is None or stored.recipe == str(recipe)):
        return Record.from_dict(stored.data)
    return record_make(document, recipe or Recipe.of(document.project))


def project_records(project: Project, *, fresh: bool, include_text: bool = False) -> Iterator[Record]:
    recipe = Recipe.of(project) if fresh else None
    ids = list(project.documents.values_list("pk", flat=True))
    # No cursor stays open across the writes: SQLite would refuse them once another process had written.
    for first in range(0, len(ids), 200):
        for document in project.documents.filter(pk__in=ids[first : first + 200]).select_related("record"):
            record = record_of(document, recipe)
            if include_text and document.text:
                record.text = document.text.content
            yield record


def outdated(project: Project) -> QuerySet[Document]:
    return project.documents.exclude(record=None).exclude(record__recipe=str(Recipe.of(project)))


def records_refresh(project: Project) -> Job:
    return job_enqueue(project, "records", subject="all")


def records_job(run: Run) -> dict[str, object]:
    project = run.job.project
    recipe = Recipe.of(project)
    missing = project.documents.filter(state=DocumentState.READ, record=None)
    ids = list((missing | outdated(project) if run.job.subject == "all" else missing).values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        run.report(done / len(ids), f"Contract {done + 1} of {len(ids)}")
        record_make(Document.objects.select_related("text").get(pk=pk), recipe)
    return {"records": len(ids), "message": f"{len(ids)} records were made by {recipe.model}."}


def records_poll() -> None:
    lacking = Document.objects.filter(state=DocumentState.READ, record=None)
    for project in Project.objects.filter(pk__in=lacking.values("project")):
        job_enqueue_unasked(project, "records")
