"""What starts a training run. Triggers that arrive together share one job."""

import hashlib
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.models import Job, Project
from annotation.projects.access import require_site_admin
from training.models import Architecture
from training.registry.services import newest_version

TRAINING_JOBS = ("train", "train-transformer", "distil")


def training_request(
    project: Project,
    *,
    trigger: str,
    model: str = Architecture.BILSTM_CRF,
    base: str = "",
    by: User | None = None,
    send: bool = True,
) -> Job:
    if model == Architecture.BILSTM_CRF:
        if base:
            raise RefusedError("Only a transformer has a base checkpoint.")
        return job_enqueue(project, "train", options={"trigger": trigger}, send=send)
    base = base or settings.TRANSFORMER_BASE
    if by and base != settings.TRANSFORMER_BASE:
        require_site_admin(by)  # a base can name any folder of the server's
    subject = hashlib.sha256(base.encode()).hexdigest()
    return job_enqueue(
        project, "train-transformer", subject=subject, options={"trigger": trigger, "base": base}, send=send
    )


def distillation_request(project: Project, *, trigger: str, send: bool = True) -> Job:
    teacher = newest_version(project, Architecture.TRANSFORMER)
    if teacher is None:
        raise RefusedError("There is no transformer to learn from. Train one first.")
    options = {"trigger": trigger, "teacher": teacher.pk}
    return job_enqueue(project, "distil", subject=str(teacher.pk), options=options, send=send)


def labels_since_training(project: Project) -> int:
    return project.label_counter - (project.watermark.label_counter if hasattr(project, "watermark") else 0)


def _trigger(project: Project) -> str | None:
    news = labels_since_training(project)
    if 0 < project.retrain_after <= news:
        return "labels"
    last = project.watermark.moved_at if hasattr(project, "watermark") else project.created_at
    due = project.retrain_hours and timezone.now() - last >= timedelta(hours=project.retrain_hours)
    return "schedule" if news and due else None


def training_poll() -> None:
    for project in Project.objects.select_related("watermark"):
        if trigger := _trigger(project):
            job_enqueue_unasked(project, "train", options={"trigger": trigger})
