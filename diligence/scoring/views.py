"""The page that shows how a model did against a file."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.core.access import project_for, user_of
from annotation.core.views import ROWS_A_PAGE, project_page, showing_refusal
from annotation.documents.ingest import upload_on_disk
from annotation.errors import RefusedError
from annotation.jobs.views import jobs_to_show
from annotation.models import Project, Role
from diligence.job_table import DiligenceJob
from diligence.scoring.scorecard import summary_of, table_rows
from diligence.scoring.services import file_evaluation_request


@project_page("diligence/evaluations.html")
def evaluations(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The newest result, or the one that the address names."""
    finished = project.file_evaluations.exclude(result__isnull=True).select_related("version")
    listed = list(finished.defer("content", "result"))
    shown = next((one for one in listed if str(one.pk) == request.GET.get("shown")), listed[0] if listed else None)
    context = {
        "listed": listed,
        "jobs": jobs_to_show(project, [DiligenceJob.SCORE_FILE]),
        "scorable": project.versions.exclude(archive="").values_list("number", flat=True),
    }
    if shown is None or shown.result is None:
        return context
    headings, *rows = table_rows(shown.result)
    page = Paginator(shown.result["errors"], ROWS_A_PAGE).get_page(request.GET.get("page"))
    return context | {
        "shown": shown,
        "summary": summary_of(shown.result),
        "headings": headings,
        "rows": rows,
        "page": page,
    }


@require_POST
def evaluate(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(user_of(request), Role.ADMIN, slug=slug)
    with showing_refusal(request):
        if not (files := request.FILES.getlist("file")):
            raise RefusedError("Choose a file first.")
        with upload_on_disk(files[0]) as path:
            file_evaluation_request(project, path, name=files[0].name or "", version=request.POST.get("version", ""))
    return redirect("evaluations", slug)
