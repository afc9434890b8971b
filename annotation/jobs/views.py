from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Max
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.core.views import project_button
from annotation.jobs.services import ACTIVE, job_cancel
from annotation.models import Job, JobState, Project


def jobs_to_show(project: Project, kinds: Sequence[str]) -> list[Job]:
    """What is under way, and each kind's last job if it failed in the last day."""
    lately = timezone.now() - timedelta(days=1)
    jobs = project.jobs.filter(kind__in=kinds)
    last = jobs.order_by().values("kind").annotate(last=Max("pk")).values("last")
    failed = Job.objects.filter(pk__in=last, state=JobState.FAILED, finished_at__gt=lately)
    return [*jobs.filter(state__in=ACTIVE).order_by("pk"), *failed]


@project_button()
def cancel(request: HttpRequest, project: Project, pk: int) -> str:
    job = get_object_or_404(project.jobs, pk=pk)
    job_cancel(job)
    return f"{job.title} is cancelled."
