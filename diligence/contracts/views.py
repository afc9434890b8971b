"""The list of a project's contracts, and the page that adds them."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, Q
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from annotation.core.access import project_for, user_of
from annotation.core.views import page_of, project_button, project_page, showing_refusal
from annotation.documents.progress import reading_progress
from annotation.errors import RefusedError
from annotation.jobs.views import jobs_to_show
from annotation.models import DocumentState, Project, Role
from diligence.job_table import DiligenceJob
from diligence.models.contracts import Contract
from diligence.records import filters
from diligence.records.exports import records_download
from diligence.records.fields import STANDARD
from diligence.records.services import outdated, records_refresh
from diligence.review.services import contracts_assign, reviewers_of

ALWAYS_SHOWN = {"search", "state", "assignee", "order", "page"}


def _in_words(contract: Contract | None) -> dict[str, list[str]]:
    summary = contract.summary if contract else {}
    return {name: [STANDARD[name].words(value) for value in values] for name, values in summary.items()}


def _views(request: HttpRequest, project: Project) -> list[tuple[str, str, int, bool]]:
    """The usual selections: each one's title, query string and size, and whether it is the one on show."""
    user = user_of(request)
    counts = project.documents.contracts().aggregate(
        all=Count("pk"),
        queue=Count("pk", filter=filters.UNSIGNED),
        mine=Count("pk", filter=filters.UNSIGNED & Q(contract__assignee=user)),
        **{state: Count("pk", filter=filters.STATES[state][1]) for state in ("signed_off", "failed")},
    )
    queue = {"state": "unsigned", "order": "certainty"}
    views = {
        "all": ("All", {}),
        "queue": ("Review queue", queue),
        "mine": ("Assigned to me", queue | {"assignee": user.username}),
        "signed_off": ("Signed off", {"state": "signed_off"}),
        "failed": ("Could not be read", {"state": "failed"}),
    }
    listed = []
    for name, (title, query) in views.items():
        is_shown = all(request.GET.get(key, "") == query.get(key, "") for key in ("state", "assignee"))
        if counts[name] or is_shown or name != "failed":
            listed.append((title, urlencode(query), counts[name], is_shown))
    return listed


@project_page("diligence/contracts.html")
def contracts(request: HttpRequest, project: Project) -> dict[str, Any]:
    chosen = project.documents.none()
    with showing_refusal(request):
        chosen = filters.contracts_matching(project, request.GET)
    page = page_of(request, chosen.prefetch_related("contract__assignee"))
    places = Contract.objects.filter(document__project=project).exclude(jurisdiction="")
    return {
        "page": page,
        "rows": [(document, _in_words(getattr(document, "contract", None))) for document in page],
        "views": _views(request, project),
        "reading": reading_progress(project),
        "jobs": jobs_to_show(project, [DiligenceJob.RECORDS]),
        "outdated": outdated(project).count(),
        "more_filters": any(value for name, value in request.GET.items() if name not in ALWAYS_SHOWN),
        "places": places.values_list("jurisdiction", flat=True).distinct().order_by("jurisdiction")[:300],
        "topics": project.labels.topics().order_by("name"),
        "reviewers": list(reviewers_of(project).values_list("username", flat=True)),
        "states": {name: title for name, (title, _) in filters.STATES.items()},
        "orders": {name: title for name, (title, _) in filters.ORDERS.items()},
        "warnings": filters.WARNINGS,
        "nobody": filters.NOBODY,
    }


@project_page("diligence/add_contracts.html", Role.ADMIN)
def add(request: HttpRequest, project: Project) -> dict[str, Any]:
    failed = project.documents.filter(state=DocumentState.FAILED).order_by("-pk")
    return {"reading": reading_progress(project), "page": page_of(request, failed)}


def download(request: HttpRequest, slug: str, ending: str) -> HttpResponseBase:
    project = project_for(user_of(request), Role.REVIEWER, slug=slug)
    with showing_refusal(request):
        return records_download(project, filters.contracts_matching(project, request.GET), ending)
    return redirect("contracts", slug)


@project_button(Role.REVIEWER)
def assign(request: HttpRequest, project: Project) -> str:
    """The contracts that are ticked, or all that the filters in the query string choose."""
    query = request.GET.copy()
    if "all" not in request.POST:
        query["ids"] = ",".join(request.POST.getlist("ticked"))
        if not query["ids"]:
            raise RefusedError("Tick the contracts to assign first.")
    assignee = request.POST.get("assignee")
    count = contracts_assign(project, filters.contracts_matching(project, query), assignee)
    return f"{count:,} contract{pluralize(count, ' is,s are')} now assigned to {assignee or 'nobody'}."


@project_button()
def refresh(request: HttpRequest, project: Project) -> str:
    records_refresh(project)
    return "The records are being made again. Reviewers' corrections are kept."
