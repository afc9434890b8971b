"""What becomes of a person's unfinished work when they lose a role."""

from django.contrib.auth.models import User

from annotation.accounts.signals import role_lowered
from annotation.core.projects import project_lock
from annotation.labelling.assignment import tasks_release
from annotation.models import Project


def work_release(project: Project, user: User, *, role: str | None) -> None:
    """Release the work that someone may no longer do. `role` is the one that is left, if any. Needs a transaction."""
    if role is None:
        tasks_release(project_lock(project), user)
    role_lowered.send(Project, project=project, user=user, role=role)
