"""The list of a project's contracts, and the page that adds them."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone

from annotation.core.access import project_for, user_of
from annotation.core.views import form_checked, page_of, project_button, project_page, showing_refusal
from annotation.documents.metadata import metadata_set, split_tags
from annotation.documents.progress import reading_progress
from annotation.documents.views import metadata_posted
from annotation.errors import RefusedError
from annotation.jobs.views import jobs_to_show
from annotation.models import Document, DocumentState, Project, Role
from diligence.contracts.exports import records_download
from diligence.contracts.selection import Selection
from diligence.contracts.standing import STANDINGS, amended_standings
from diligence.job_table import DiligenceJob
from diligence.models.contracts import Contract
from diligence.records import filters
from diligence.records.field_filters import ANY, COMPARABLE, NONE
from diligence.records.fields import AMOUNT_PURPOSES, PERIODS, STANDARD, RecordField
from diligence.records.services import outdated, records_refresh
from diligence.records.terms import terms_record
from diligence.review.serializers import PageAssignmentSerializer
from diligence.review.services import contracts_assign, reviewers_of
from lexiscan.values.standing import Standing, standing

ALWAYS_SHOWN = {"search", "state", "assignee", "order", "page"}
OWN_COLUMNS = 3


def _row(document: Document, columns: list[RecordField], day: date, amended: dict[int, Standing]) -> dict[str, Any]:
    contract = getattr(document, "contract", None)
    if contract is None or not contract.summary:
        return {"document": document}
    summary = contract.summary
    now = amended.get(document.pk) or standing(terms_record(document.name, contract.terms), day)
    return {
        "document": document,
        "contract": contract,
        "parties": summary["parties"],
        "words": {name: list(map(field.words, summary.get(name, ()))) for name, field in STANDARD.items()},
        "own": [list(map(field.words, summary.get(field.name, ()))) for field in columns],
        "standing": now,
        "amended": document.pk in amended,
    }


def _own_columns(request: HttpRequest, fields: list[RecordField]) -> list[RecordField]:
    """The first few of the project's own fields, after those that the list is filtered or sorted by."""
    asked = ".".join([*(name for name, value in request.GET.items() if value), request.GET.get("order", "")]).split(".")
    named = [field for field in fields if field.name in asked]
    return [*named, *(field for field in fields if field not in named)][: max(OWN_COLUMNS, len(named))]


def _field_filters(request: HttpRequest, selection: Selection) -> list[dict[str, Any]]:
    """An input for each field that is filtered by its type, or two for a range."""
    inputs = []
    for key, field in selection.fields.items():
        bounds = {".min": ", from", ".max": ", up to"} if field.type in COMPARABLE else {}
        # The standard durations would crowd the form, and show only when an address has them.
        for ending, words in ({"": ""} | bounds).items():
            value = request.GET.get(key + ending, "")
            if value or not bounds or (ending and field.is_own):
                choices = field.choices and dict.fromkeys([*field.choices, ANY, NONE, *filter(None, [value])])
                shown = {"title": field.title + words, "example": field.example, "choices": choices}
                inputs.append({"name": key + ending, "value": value, **shown})
    return inputs


def _suggestions(project: Project) -> dict[str, Any]:
    """What the project's contracts hold, for the filters to offer."""

    def distinct(rows: QuerySet[Any], column: str) -> list[str]:
        return list(rows.exclude(**{column: ""}).values_list(column, flat=True).distinct().order_by(column)[:300])

    return {
        "places": distinct(Contract.objects.filter(document__project=project), "jurisdiction"),
        "deals": distinct(project.documents.all(), "deal"),
        "tags": sorted(set(split_tags(distinct(project.documents.all(), "tags")))),
    }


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
    seen = timezone.now().isoformat()
    selection = Selection(project, request.GET)
    chosen: QuerySet[Document] = project.documents.none()
    with showing_refusal(request):
        chosen = selection.documents
    page = page_of(request, chosen.prefetch_related("contract__assignee"))
    columns = _own_columns(request, selection.own_fields)
    amended = amended_standings(project, selection.day, [document.pk for document in page])
    return {
        "page": page,
        "seen": seen,
        "columns": columns,
        "rows": [_row(document, columns, selection.day, amended) for document in page],
        "field_filters": _field_filters(request, selection),
        "suggestions": _suggestions(project),
        "standings": STANDINGS,
        "purposes": AMOUNT_PURPOSES,
        "periods": PERIODS,
        "views": _views(request, project),
        "reading": reading_progress(project),
        "jobs": jobs_to_show(project, [DiligenceJob.RECORDS]),
        "outdated": outdated(project).count(),
        "more_filters": any(value for name, value in request.GET.items() if name not in ALWAYS_SHOWN),
        "topics": project.labels.topics().order_by("name"),
        "reviewers": list(reviewers_of(project).values_list("username", flat=True)),
        "states": {name: title for name, (title, _) in filters.STATES.items()},
        "orders": selection.orders,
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
        selection = Selection(project, request.GET)
        return records_download(project, selection.documents, ending, selection.day)
    return redirect("contracts", slug)


def _chosen(request: HttpRequest, project: Project) -> QuerySet[Document]:
    """The contracts that are ticked, or all that the filters in the query string choose."""
    if "all" in request.POST:
        return Selection(project, request.GET).documents
    if not (ticked := ",".join(request.POST.getlist("ticked"))):
        raise RefusedError("Tick the contracts first.")
    return Selection(project, QueryDict(urlencode({"ids": ticked}))).documents


@project_button(Role.REVIEWER)
def assign(request: HttpRequest, project: Project) -> str:
    given = form_checked(request, PageAssignmentSerializer)
    count = contracts_assign(project, _chosen(request, project), given["assignee"], given["seen"])
    return f"{count:,} contract{pluralize(count, ' is,s are')} now assigned to {given['assignee'] or 'nobody'}."


@project_button()
def describe(request: HttpRequest, project: Project) -> str:
    count = metadata_set(_chosen(request, project), metadata_posted(request, replace="replace" in request.POST))
    return f"The deal, folder or tags of {count:,} contract{pluralize(count)} changed."


@project_button()
def refresh(request: HttpRequest, project: Project) -> str:
    records_refresh(project)
    return "The records are being made again. Reviewers' corrections are kept."
