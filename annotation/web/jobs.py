from collections.abc import Sequence
from datetime import timedelta

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.jobs.services import ACTIVE, job_cancel
from annotation.models import Job, JobState, Project
from annotation.web.base import project_button


def jobs_to_show(project: Project, kinds: Sequence[str]) -> list[Job]:
    """What is under way, and each kind's last job if it failed in the last day."""
    lately = timezone.now() - timedelta(days=1)
    last = (job for kind in kinds for job in project.jobs.filter(kind=kind)[:1])
    failed = [job for job in last if job.state == JobState.FAILED and job.finished_at and job.finished_at > lately]
    return [*project.jobs.filter(kind__in=kinds, state__in=ACTIVE).order_by("pk"), *failed]


@project_button()
def cancel(request: HttpRequest, project: Project, pk: int) -> str:
    job = get_object_or_404(project.jobs, pk=pk)
    job_cancel(job)
    return f"{job.title} is cancelled."
