"""What polls remember from one job to the next. A job's own row is pruned, so it cannot hold that."""

from annotation.models import Job, Project
from annotation.models.jobs import Cursor


def cursor_of(project: Project, kind: str) -> Cursor:
    """Where the last job of this kind got to. Before the first, that is nowhere, since the project was made."""
    return project.cursors.filter(kind=kind).first() or Cursor(position={}, moved_at=project.created_at)


def cursor_move(job: Job, **position: object) -> None:
    """Note where a job got to."""
    Cursor.objects.update_or_create(project=job.project, kind=job.kind, defaults={"position": position})
