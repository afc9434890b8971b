"""A project's people."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.accounts.links import Link, link_issue
from annotation.core.access import has_role, user_of
from annotation.core.views import project_page, showing_refusal
from annotation.members.services import (
    Welcome,
    invitation_withdraw,
    member_add,
    member_named,
    member_remove,
    member_set_role,
)
from annotation.models import Project, Role, TaskState

team_page = project_page("annotation/team.html", Role.ADMIN)


def _shown(project: Project, link: Link | None = None) -> dict[str, Any]:
    done = project.tasks.filter(state=TaskState.DONE).values_list("assignee").annotate(Count("pk"))
    labelled = dict(done)
    members = project.members.select_related("user__identity", "user__second_factor")
    return {
        "members": [(member, labelled.get(member.user_id, 0)) for member in members],
        "invitations": project.invitations.select_related("user"),
        "roles": Role.choices,
        "link": link,
        "passwords": settings.PASSWORDS,
    }


def _back(request: HttpRequest, project: Project) -> HttpResponse:
    """An admin may just have given up the role."""
    return redirect("team", project.slug) if has_role(user_of(request), project, Role.ADMIN) else redirect("projects")


def _told(request: HttpRequest, project: Project, welcome: Welcome) -> dict[str, Any] | HttpResponse:
    if welcome.link:
        return _shown(project, welcome.link)
    messages.success(request, welcome.without_link())
    return _back(request, project)


@team_page
def team(request: HttpRequest, project: Project) -> dict[str, Any]:
    return _shown(project)


@require_POST
@team_page
def add(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    with showing_refusal(request):
        given = {name: request.POST.get(name, "") for name in ("username", "role")}
        return _told(request, project, member_add(project, by=user_of(request), **given))
    return _back(request, project)


@require_POST
@team_page
def set_role(request: HttpRequest, project: Project, username: str) -> dict[str, Any] | HttpResponse:
    with showing_refusal(request):
        role = request.POST.get("role", "")
        return _told(request, project, member_set_role(project, username=username, role=role, by=user_of(request)))
    return _back(request, project)


@require_POST
@team_page
def remove(request: HttpRequest, project: Project, username: str) -> HttpResponse:
    with showing_refusal(request):
        stays = member_named(project, username).user.is_superuser
        member_remove(project, username=username)
        access = "is a site admin, and so keeps access to every project" if stays else "no longer has access"
        messages.success(request, f"{username} {access}. What they labelled is kept.")
    return _back(request, project)


@require_POST
@team_page
def withdraw(request: HttpRequest, project: Project, username: str) -> HttpResponse:
    invitation_withdraw(project, username=username)
    return _back(request, project)


@require_POST
@team_page
def password_link(request: HttpRequest, project: Project, username: str) -> dict[str, Any] | HttpResponse:
    with showing_refusal(request):
        user, replacing = member_named(project, username).user, request.POST.get("replacing", "")
        return _shown(project, link_issue(user, by=user_of(request), project=project, replacing=replacing))
    return _back(request, project)
