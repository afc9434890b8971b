from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.jobs.services import job_cancel
from annotation.models import Project
from annotation.web.base import project_button


@project_button()
def cancel(request: HttpRequest, project: Project, pk: int) -> str:
    job = get_object_or_404(project.jobs, pk=pk)
    job_cancel(job)
    return f"{job.title} is cancelled."
