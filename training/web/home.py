"""A project's home page."""

from typing import Any

from django.http import HttpRequest

from annotation.documents.progress import ReadingProgress, reading_progress
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue import unopened
from annotation.models import Project, Role, TaskState
from annotation.projects.access import has_role, user_of
from annotation.web.agreement import kappa_chart
from annotation.web.base import project_button, project_page
from annotation.web.jobs import jobs_to_show
from training.audit.evaluation import promoted_quality
from training.records.services import Recipe
from training.registry.services import newest_version
from training.runs.triggers import TRAINING_JOBS, labels_since_training

QUEUE_SHOWN = 5
JOBS_SHOWN = (*TRAINING_JOBS, "sample", "records", "sync")


def _next_step(project: Project, reading: ReadingProgress, labelled: int) -> str:
    if not reading.read:
        return "wait" if reading.waiting else "upload"
    if not labelled:
        return "label"
    return "promote" if newest_version(project) and not project.promotions.exists() else "continue"


@project_page("training/home.html", Role.ANNOTATOR)
def home(request: HttpRequest, project: Project) -> dict[str, Any]:
    user = user_of(request)
    done = project.tasks.filter(state=TaskState.DONE)
    reading, labelled = reading_progress(project), done.count()
    context = {"reading": reading, "labelled": labelled, "labelled_by_me": done.filter(assignee=user).count()}
    if not has_role(user, project, Role.REVIEWER):
        return context
    return context | {
        "step": _next_step(project, reading, labelled),
        "until_training": max(0, project.retrain_after - labels_since_training(project)),
        "agreement": project.agreement_points.last(),
        "chart": kappa_chart(project),
        "recipe": Recipe.of(project),
        "newest": newest_version(project),
        "jobs": jobs_to_show(project, JOBS_SHOWN),
        "quality": promoted_quality(project),
        "queued": unopened(project).count(),
        "queue": unopened(project).select_related("sentence").order_by("rank")[:QUEUE_SHOWN],
    }


@project_button()
def sample(request: HttpRequest, project: Project) -> str:
    job_enqueue(project, "sample")
    return "New sentences are being chosen."
