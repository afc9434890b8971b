"""The tasks that nobody has opened yet."""

from django.db.models import QuerySet

from annotation.models import Kind, Project, Purpose, Task, TaskState


def unopened(project: Project, kind: str = Kind.ENTITY) -> QuerySet[Task]:
    """The tasks that a newer model may replace."""
    return project.tasks.filter(state=TaskState.QUEUED, kind=kind, turn=0, purpose=Purpose.SAMPLED)


def requested(project: Project) -> QuerySet[Task]:
    """The tasks that were queued by hand and still wait."""
    return project.tasks.filter(state=TaskState.QUEUED, turn=0, purpose=Purpose.REQUESTED)
