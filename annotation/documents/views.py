"""Buttons that add contracts and steer their reading."""

from itertools import chain, repeat

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotation.core.access import project_for, user_of
from annotation.core.views import project_button
from annotation.documents.ingest import documents_retry, uploads_ingest
from annotation.documents.metadata import Metadata, metadata_given
from annotation.documents.progress import reading_pause
from annotation.errors import RefusedError
from annotation.models import Project, Role


def metadata_posted(request: HttpRequest, *, replace: bool = False) -> Metadata:
    """The deal, folder and tags of a form."""
    form = request.POST
    tags = form.getlist("tags") if "tags" in form else None
    return metadata_given(deal=form.get("deal"), folder=form.get("folder"), tags=tags, replace=replace)


@require_POST
def upload(request: HttpRequest, slug: str) -> JsonResponse:
    """Takes a few of the files that were dropped, and tells the page what became of each."""
    project = project_for(user_of(request), Role.ADMIN, slug=slug)
    files = request.FILES.getlist("file")
    try:
        metadata = metadata_posted(request)
    except RefusedError as error:
        return JsonResponse({"error": str(error)}, status=400)
    outcomes = [
        [
            {"name": intake.name, "outcome": intake.outcome, "error": intake.error}
            for intake in uploads_ingest(project, [file], [name], metadata)
        ]
        for file, name in zip(files, chain(request.POST.getlist("name"), repeat("")), strict=False)
    ]
    return JsonResponse({"files": outcomes})


@project_button()
def pause(request: HttpRequest, project: Project) -> str:
    reading_pause(project, paused=request.POST.get("paused") == "yes")
    return "Reading is paused." if project.reading_paused else "Reading goes on."


@project_button()
def retry(request: HttpRequest, project: Project, pk: int | None = None) -> str:
    count = documents_retry(project, None if pk is None else [get_object_or_404(project.documents, pk=pk)])
    return f"{count:,} contract{pluralize(count)} will be read again."
