from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.activity.filters import ActivityFilter
from annotation.core.access import require_site_admin, user_of
from annotation.core.views import page_of, project_page
from annotation.models import Project, Role
from annotation.models.activity import Activity


def _listed(request: HttpRequest, entries: QuerySet[Activity]) -> dict[str, Any]:
    chosen = ActivityFilter(request.GET, entries)
    for day in ("since", "until"):
        chosen.form.fields[day].widget.input_type = "date"
    return {"form": chosen.form, "page": page_of(request, chosen.qs)}


@project_page("annotation/activity.html", Role.ADMIN)
def of_project(request: HttpRequest, project: Project) -> dict[str, Any]:
    return _listed(request, project.activities.all())


def of_site(request: HttpRequest) -> HttpResponse:
    require_site_admin(user_of(request))
    return render(request, "annotation/activity.html", _listed(request, Activity.objects.all()))
