"""The page of coming deadlines."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from annotation.core.access import project_for, user_of
from annotation.core.views import ROWS_A_PAGE, project_page
from annotation.models import Project, Role
from diligence.amendments.views import asked_or_default
from diligence.deadlines.api import PeriodSerializer
from diligence.deadlines.calendars import calendar_download
from diligence.deadlines.services import project_deadlines

_PERIODS = {30: "30 days", 90: "90 days", 180: "180 days", 365: "A year", 1826: "Five years"}


@project_page("diligence/deadlines.html")
def deadlines(request: HttpRequest, project: Project) -> dict[str, Any]:
    period = asked_or_default(request, PeriodSerializer)
    found = project_deadlines(project, **period)
    page = Paginator(found.coming, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return period | {
        "page": page,
        "rows": [(deadline, (deadline.day - period["on"]).days) for deadline in page],
        "without_an_end": found.without_an_end,
        "periods": {period["days"]: f"{period['days']} days"} | _PERIODS
        if period["days"] not in _PERIODS
        else _PERIODS,
    }


def download(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(user_of(request), Role.REVIEWER, slug=slug)
    return calendar_download(
        request, project, project_deadlines(project, **asked_or_default(request, PeriodSerializer)).coming
    )
