"""Who may do what. Pages, the API and the gateway all ask here."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.models import Project, Role


def user_of(request: HttpRequest) -> User:
    """Every view that calls this is behind the login."""
    return cast(User, request.user)


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_superuser else Project.objects.filter(members__user=user)


def projects_run_by(user: User) -> QuerySet[Project]:
    return Project.objects.filter(members__user=user, members__role=Role.ADMIN)


def has_role(user: User, project: Project, role: Role) -> bool:
    enough = Role.values[Role.values.index(role) :]
    return user.is_superuser or project.members.filter(user=user, role__in=enough).exists()


def project_for(user: User, role: Role, **lookup: Any) -> Project:
    """To an outsider the project does not exist; a member whose role is too low is told so."""
    project = get_object_or_404(projects_of(user), **lookup)
    if role != Role.ANNOTATOR and not has_role(user, project, role):
        raise PermissionDenied(f"This needs the {role} role in the project.")
    return project


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only a site admin can do this.")
