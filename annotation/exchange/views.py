"""The page that takes labels in and gives them out."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from annotation.core.views import page_of, project_button, project_page
from annotation.documents.ingest import upload_on_disk
from annotation.errors import RefusedError
from annotation.exchange.export import ENDINGS, export_bytes
from annotation.exchange.importing import file_import
from annotation.exchange.known_values import register_import
from annotation.exchange.placing import imported_documents
from annotation.models import Concern, Project


def show_problems(request: HttpRequest, problems: list[str]) -> None:
    """All of them, in one box that scrolls."""
    if problems:
        messages.warning(request, "\n".join(problems), extra_tags="lines")


@project_button()
def import_register(request: HttpRequest, project: Project) -> str:
    if not (files := request.FILES.getlist("file")):
        raise RefusedError("Choose a file first.")
    with upload_on_disk(files[0]) as path:
        report = register_import(project, path)
    show_problems(request, report.problems)
    return str(report)


def export_response(project: Project, format: str, *, weak: bool) -> StreamingHttpResponse:
    pieces = export_bytes(project, format, weak=weak)
    disposition = content_disposition_header(True, f"{project.slug}-labels.{ENDINGS[format]}") or ""
    return StreamingHttpResponse(
        pieces, content_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )


@project_page("annotation/exchange.html")
def exchange(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponseBase:
    if "format" not in request.GET:
        disputes = project.cases.filter(concern=Concern.DISPUTE).count()
        return {"disputes": disputes, "page": page_of(request, imported_documents(project).order_by("-pk"))}
    try:
        return export_response(project, request.GET["format"], weak="weak" in request.GET)
    except RefusedError as error:
        return render(request, "message.html", {"title": "This export is not available", "text": error}, status=400)


@project_button()
def import_labels(request: HttpRequest, project: Project) -> str:
    if not (files := request.FILES.getlist("file")):
        raise RefusedError("Choose a file first.")
    with upload_on_disk(files[0]) as path:
        report = file_import(
            project,
            path,
            name=files[0].name,
            annotator=request.POST.get("annotator", ""),
            renames=filter(str.strip, request.POST.get("renames", "").split(",")),
            add_labels="add_labels" in request.POST,
        )
    show_problems(request, report.problems)
    return str(report)
