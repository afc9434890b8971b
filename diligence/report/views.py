from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from annotation.core.access import project_for, user_of
from annotation.core.views import page_of, project_page, showing_refusal
from annotation.models import Project, Role
from diligence.report.asking import ReportFilterSerializer, report_asked, workbook_response
from diligence.report.rows import Finding, Report, review_of


def _report(request: HttpRequest, project: Project) -> Report:
    asked = ReportFilterSerializer(data={name: value for name, value in request.GET.dict().items() if value.strip()})
    if not asked.is_valid():
        raise BadRequest("The report has no such filter.")
    return report_asked(project, asked.validated_data)


@project_page("diligence/report/contracts.html")
def contracts(request: HttpRequest, project: Project) -> dict[str, Any]:
    report = _report(request, project)
    page = page_of(request, report.contracts().values_list("pk", flat=True))
    return {"report": report, "findings": Finding.choices, "page": page, "rows": report.rows(page)}


@project_page("diligence/report/passages.html")
def passages(request: HttpRequest, project: Project) -> dict[str, Any]:
    report = _report(request, project)
    page = page_of(request, report.passages(rejected=bool(request.GET.get("rejected"))).values_list("pk", flat=True))
    clauses = project.clauses.filter(pk__in=list(page)).select_related("document", "topic", "decided_by")
    listed = [
        (clause, *review_of(clause.decision, clause.decided_by.username if clause.decided_by else None))
        for clause in clauses
    ]
    return {"report": report, "page": page, "listed": listed}


def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    project = project_for(user_of(request), Role.REVIEWER, slug=slug)
    with showing_refusal(request):
        return workbook_response(request, _report(request, project))
    return redirect("report", slug)
