"""What starts a training run. Triggers that arrive together share one job."""

import hashlib
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from annotation.core.access import require_site_admin
from annotation.errors import RefusedError
from annotation.jobs.cursors import cursor_of
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.gold.topics import HELD_OUT
from annotation.labelling.labels import topic_names
from annotation.models import Job, Kind, Project
from training.job_table import TrainingJob
from training.models import Architecture
from training.registry.services import newest_version
from training.runs.topics import awaiting_first_version

WITH_A_BASE = (
    Architecture.TRANSFORMER,
    Architecture.CLAUSES_SENTENCE,
    Architecture.CLAUSES_CONTEXT,
    Architecture.CLAUSES_HIERARCHICAL,
)
MOST_TOPIC_ANSWERS_UNLEARNED = 20
"""A young topic gains much from every few answers, and learning them takes seconds."""


def training_request(
    project: Project,
    *,
    trigger: str,
    model: str = Architecture.BILSTM_CRF,
    base: str = "",
    by: User | None = None,
    send: bool = True,
) -> Job:
    if model not in Architecture.values:
        raise RefusedError(f"There is no such model. Choose from {', '.join(Architecture.values)}.")
    if base and model not in WITH_A_BASE:
        raise RefusedError("Only a transformer has a base checkpoint.")
    if model in (Architecture.BILSTM_CRF, Architecture.CLAUSES):
        kind = TrainingJob.TRAIN if model == Architecture.BILSTM_CRF else TrainingJob.TRAIN_CLAUSES
        return job_enqueue(project, kind, options={"trigger": trigger}, send=send)
    if by and base not in ("", settings.TRANSFORMER_BASE):
        require_site_admin(by)  # a base can name any folder of the server's
    kind = TrainingJob.TRAIN_CLAUSES_LARGE
    if model == Architecture.TRANSFORMER:
        kind, base = TrainingJob.TRAIN_TRANSFORMER, base or settings.TRANSFORMER_BASE
    subject = hashlib.sha256(f"{model} {base}".encode()).hexdigest()
    options = {"trigger": trigger, "architecture": model, "base": base}
    return job_enqueue(project, kind, subject=subject, options=options, send=send)


def distillation_request(project: Project, *, trigger: str, send: bool = True) -> Job:
    teacher = newest_version(project, Architecture.TRANSFORMER)
    if teacher is None:
        raise RefusedError("There is no transformer to learn from. Train one first.")
    options = {"trigger": trigger, "teacher": teacher.pk}
    return job_enqueue(project, TrainingJob.DISTIL, subject=str(teacher.pk), options=options, send=send)


def labels_since_training(project: Project) -> int:
    return project.label_counter - cursor_of(project, TrainingJob.TRAIN).position.get("label_counter", 0)


def _trigger(project: Project, *, news: int, enough: int, last: datetime) -> str | None:
    if 0 < enough <= news:
        return "labels"
    due = project.retrain_hours and timezone.now() - last >= timedelta(hours=project.retrain_hours)
    return "schedule" if news and due else None


def training_poll() -> None:
    for project in Project.objects.all():
        last = cursor_of(project, TrainingJob.TRAIN).moved_at
        if trigger := _trigger(project, news=labels_since_training(project), enough=project.retrain_after, last=last):
            job_enqueue_unasked(project, TrainingJob.TRAIN, options={"trigger": trigger})


def clause_training_schedule(project: Project) -> None:
    cursor = cursor_of(project, TrainingJob.TRAIN_CLAUSES)
    answers = project.annotations.filter(kind=Kind.TOPIC, pk__gt=cursor.position.get("last_topic_answer", 0))
    news = answers.exclude(task__purpose__in=HELD_OUT).order_by()[:MOST_TOPIC_ANSWERS_UNLEARNED].count()
    enough = min(project.retrain_after, MOST_TOPIC_ANSWERS_UNLEARNED)
    trigger = _trigger(project, news=news, enough=enough, last=cursor.moved_at)
    trigger = "new topic" if awaiting_first_version(project) else trigger
    if trigger and topic_names(project):
        job_enqueue_unasked(project, TrainingJob.TRAIN_CLAUSES, options={"trigger": trigger})
