"""The report's pages, its downloads and the checking screen."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from annotation.core.access import project_for, user_of
from annotation.core.views import page_of, project_page, showing_refusal
from annotation.errors import RefusedError
from annotation.models import Project, Role
from diligence.report import checking
from diligence.report.asking import file_response, report_in_address
from diligence.report.rows import FILTERS, KEY, LISTS, Report, as_chance, review_of
from lexiscan.clauses.provisions import FIELDS, SEPARATOR
from training.clauses.findings import TO_CHECK, Finding
from training.models.clauses import Decision

MOST_SKIPPED = 100


def _filtered(report: Report) -> dict[str, Any]:
    """What every view of the report shows, with its filters as a query for the links between them."""
    kept = QueryDict(mutable=True)
    kept.setlist("topic", [str(topic.pk) for topic in report.chosen])
    kept.update({name: value for name, value in (("finding", report.finding), ("name", report.name)) if value})
    return {"report": report, "filters": kept.urlencode(), "findings": FILTERS}


@project_page("diligence/report/contracts.html")
def contracts(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The summary, and the grid of contracts by topics."""
    report = report_in_address(request, project)
    page, summary = page_of(request, report.contracts), report.summary()
    return _filtered(report) | {
        "page": page,
        "rows": list(report.rows(page)),
        "summary": summary,
        "totals": sum((Counter(line.contracts) for line in summary), Counter[str]()),
        "titles": Finding.labels,
        "key": KEY,
    }


@project_page("diligence/report/passages.html")
def passages(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The passages that were found, or those to check, or the rejected ones."""
    report, shown = report_in_address(request, project), request.GET.get("list") or "found"
    if shown not in LISTS:
        raise BadRequest("The report has no such list.")
    page = page_of(request, report.passages(shown).values_list("pk", flat=True))
    clauses = (
        project.clauses.filter(pk__in=list(page)).select_related("document", "decided_by").prefetch_related("topic")
    )
    listed = [(clause, *review_of(clause)) for clause in clauses.order_by("document_id", "topic_id", "start")]
    return _filtered(report) | {"page": page, "listed": listed, "shown": shown}


def download(request: HttpRequest, slug: str, extension: str) -> HttpResponseBase:
    """The workbook or the schedule."""
    project = project_for(user_of(request), Role.REVIEWER, slug=slug)
    with showing_refusal(request):
        return file_response(request, report_in_address(request, project), extension)
    return redirect(f"{reverse('report', args=[slug])}?{request.GET.urlencode()}")


def _ids(given: QueryDict, name: str) -> list[int]:
    return [int(value) for value in given.getlist(name) if value.isdecimal() and len(value) < 19]


@project_page("diligence/report/check.html")
def check(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    """The checking screen: one passage at a time, in its context."""
    from models.clauses.checking import WORTH_READING

    report = report_in_address(request, project)
    if request.method == "POST":
        return _act(request, report)
    queue = checking.CheckingQueue(report, "further" in request.GET, tuple(_ids(request.GET, "skip")))
    undecided = report.clauses().filter(decision="").select_related("topic", "document")
    asked_for = undecided.filter(pk__in=_ids(request.GET, "show")).first()
    chance, best = next(iter(queue.ranked), (0.0, 0))
    clause = asked_for or undecided.filter(pk=best).first()
    context = _filtered(report) | {
        "queue": queue,
        "clause": clause,
        "rest": undecided.filter(TO_CHECK).count(),
        "last": checking.last_decision(project, user_of(request)),
    }
    if clause is None:
        return context
    before, after = checking.surroundings(clause)
    return context | {
        "before": before,
        "after": after,
        "chance": as_chance(clause.probability or 0) if asked_for else as_chance(chance),
        "exhausted": not asked_for and chance < WORTH_READING and not queue.left[0],
        "worth": as_chance(WORTH_READING),
        "question": FIELDS.get(clause.topic.name),
        "said": clause.says.split(SEPARATOR),
    }


def _act(request: HttpRequest, report: Report) -> HttpResponse:
    """Do what a button of the checking screen asks, and go on to the next passage."""
    user, action, address = user_of(request), request.POST.get("action"), request.GET.copy()
    address.pop("show", None)
    clause = report.project.clauses.filter(pk__in=_ids(request.POST, "clause")).first()
    with showing_refusal(request):
        if action == "dismiss":
            messages.success(request, f"Rejected unread: {checking.rest_dismiss(report, by=user):,}.")
        elif clause is None:
            raise RefusedError("The contract was searched again meanwhile, and that passage has changed.")
        elif action == "skip":
            address.setlist("skip", [*address.getlist("skip"), str(clause.pk)][-MOST_SKIPPED:])
        elif action == "undo":
            if clause.decision != Decision.DISMISSED:
                address["show"] = str(clause.pk)
            checking.decision_undo(clause, by=user)
        elif action in ("accept", "reject"):
            says = request.POST.getlist("says") if action == "accept" and clause.topic.name in FIELDS else None
            address["show"] = str(clause.pk)  # if it is refused, the same passage comes back
            checking.passage_check(clause, accept=action == "accept", says=says, by=user)
            address.pop("show")
    return redirect(f"{request.path}?{address.urlencode()}")
