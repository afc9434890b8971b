"""Pages of contracts and their records."""

import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotation.documents.progress import reading_progress
from annotation.models import DocumentState, Project, Role
from annotation.projects.access import project_for, user_of
from annotation.web.base import project_button, project_page
from lexiscan.output import FORMATS, write_records
from training.records.services import outdated, project_records, record_of, records_refresh

PAGE_SIZE = 50


@project_page("training/contracts.html")
def contracts(request: HttpRequest, project: Project) -> dict[str, Any]:
    documents = project.documents.select_related("record").order_by("-pk")
    if request.GET.get("state") in DocumentState.values:
        documents = documents.filter(state=request.GET["state"])
    return {
        "page": Paginator(documents, PAGE_SIZE).get_page(request.GET.get("page")),
        "reading": reading_progress(project),
        "outdated": outdated(project).count(),
    }


@project_page("training/contract.html")
def contract(request: HttpRequest, project: Project, pk: int) -> dict[str, Any]:
    document = get_object_or_404(project.documents.select_related("text"), pk=pk)
    record = record_of(document)
    spans = [(entity.start, entity.end, entity.label) for entity in record.entities]
    return {"document": document, "record": record, "spans": spans}


def original(request: HttpRequest, slug: str, pk: int) -> FileResponse:
    document = get_object_or_404(project_for(user_of(request), Role.REVIEWER, slug=slug).documents, pk=pk)
    return FileResponse(document.original.open("rb"), as_attachment=True, filename=PurePosixPath(document.name).name)


def download(request: HttpRequest, slug: str, ending: str) -> FileResponse:
    project = project_for(user_of(request), Role.REVIEWER, slug=slug)
    format = next((format for format in FORMATS if format == ending), None)
    if format is None:
        raise Http404
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{project.slug}.{format}")
        write_records(project_records(project, fresh=False), format, path)
        return FileResponse(path.open("rb"), as_attachment=True)


@project_button()
def refresh(request: HttpRequest, project: Project) -> str:
    records_refresh(project)
    return "The records are being made again."
