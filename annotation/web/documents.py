"""Buttons that add contracts and steer their reading."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.documents.ingest import document_queue, upload_on_disk, uploads_ingest
from annotation.documents.progress import reading_pause
from annotation.errors import RefusedError
from annotation.exchange.known_values import register_import
from annotation.models import DocumentState, Project
from annotation.web.base import project_button

PROBLEMS_SHOWN = 10


def show_problems(request: HttpRequest, problems: list[str]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        messages.warning(request, problem)
    if len(problems) > PROBLEMS_SHOWN:
        messages.warning(request, f"And {len(problems) - PROBLEMS_SHOWN} more.")


@project_button()
def upload(request: HttpRequest, project: Project) -> str:
    intakes = list(uploads_ingest(project, request.FILES.getlist("file")))
    if not intakes:
        raise RefusedError("No contracts were found in what you chose.")
    show_problems(request, [f"{intake.name}: {intake.error}" for intake in intakes if intake.error])
    counts: Counter[str] = Counter(intake.outcome for intake in intakes)
    return "{accepted} added, {duplicate} already here, {refused} refused.".format_map(counts)


@project_button()
def import_register(request: HttpRequest, project: Project) -> str:
    if not (files := request.FILES.getlist("file")):
        raise RefusedError("Choose a file first.")
    with upload_on_disk(files[0]) as path:
        report = register_import(project, path)
    show_problems(request, report.problems)
    return str(report)


@project_button()
def pause(request: HttpRequest, project: Project) -> str:
    reading_pause(project, paused=request.POST.get("paused") == "yes")
    return "Reading is paused." if project.reading_paused else "Reading goes on."


@project_button()
def retry(request: HttpRequest, project: Project, pk: int) -> str:
    document_queue(get_object_or_404(project.documents, pk=pk, state=DocumentState.FAILED))
    return "It will be read again."
