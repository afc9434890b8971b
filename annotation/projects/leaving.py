"""What becomes of a person's unfinished work when they lose a role."""

from django.contrib.auth.models import User
from django.dispatch import Signal

from annotation.models import Project
from annotation.projects.services import project_lock
from annotation.studio.own.services import _tasks_take_back

role_lowered = Signal()
"""Sent with `project`, `user` and `role`, for the apps that this one may not import."""


def work_release(project: Project, user: User, *, role: str | None) -> None:
    """Call inside a transaction. `role` is the one that is left, if any."""
    if role is None:
        _tasks_take_back(project_lock(project).tasks.filter(assignee=user))
    role_lowered.send(Project, project=project, user=user, role=role)
