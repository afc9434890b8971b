"""What starts a training run. Triggers that arrive together share one job."""

import hashlib
import json
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from annotation.core.access import require_site_admin
from annotation.errors import RefusedError
from annotation.jobs.cursors import cursor_of
from annotation.jobs.polls import is_resting
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.gold.topics import HELD_OUT
from annotation.labelling.labels import topic_names
from annotation.models import Job, Kind, Project
from models.tagging.settings import PRESETS
from training.job_table import TrainingJob
from training.models import Architecture
from training.registry.services import newest_version
from training.runs.topics import awaiting_first_version

LARGEST_SEED = 2**31 - 1
WITH_A_BASE = (
    Architecture.BILSTM_CRF,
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
    preset: str = "",
    seed: int | None = None,
    by: User | None = None,
    send: bool = True,
) -> Job:
    """Queue a training run, or return the waiting one that was asked for in the same way."""
    if model not in Architecture.values:
        raise RefusedError(f"There is no such model. Choose from {', '.join(Architecture.values)}.")
    if base and model not in WITH_A_BASE:
        raise RefusedError(f"The model {model} has no encoder, so it takes no base.")
    if by and base not in ("", settings.TRANSFORMER_BASE):
        require_site_admin(by)  # a base can name any folder of the server's
    chosen = _chosen_settings(Architecture(model), preset, seed)
    if model == Architecture.CLAUSES:
        kind = TrainingJob.TRAIN_CLAUSES
    elif model == Architecture.BILSTM_CRF:
        kind = TrainingJob.TRAIN
        chosen |= {"base": base} if base else {}
    elif model == Architecture.TRANSFORMER:
        kind = TrainingJob.TRAIN_TRANSFORMER
        chosen |= {"architecture": model, "base": base or settings.TRANSFORMER_BASE}
    else:
        kind = TrainingJob.TRAIN_CLAUSES_LARGE
        chosen |= {"architecture": model, "base": base}
    return _training_enqueue(project, kind, trigger, chosen, send=send)


def distillation_request(
    project: Project, *, trigger: str, preset: str = "", seed: int | None = None, send: bool = True
) -> Job:
    """Queue a run in which the newest transformer teaches a BiLSTM-CRF."""
    teacher = newest_version(project, Architecture.TRANSFORMER)
    if teacher is None:
        raise RefusedError("There is no transformer to learn from. Train one first.")
    chosen = _chosen_settings(Architecture.BILSTM_CRF, preset, seed) | {"teacher": teacher.pk}
    return _training_enqueue(project, TrainingJob.DISTIL, trigger, chosen, send=send)


def _chosen_settings(model: Architecture, preset: str, seed: int | None) -> dict[str, Any]:
    """Those that differ from the defaults, so that naming a default asks for the same run as leaving it out."""
    if preset and preset not in PRESETS:
        raise RefusedError(f"There is no preset {preset[:60]}. Choose from {', '.join(PRESETS)}.")
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise RefusedError(f"A seed is a whole number from 0 to {LARGEST_SEED:,}.")
    chosen = {"preset": "" if preset == "default" else preset, "seed": seed}
    if chosen["preset"] and model != Architecture.BILSTM_CRF:
        raise RefusedError(f"The presets are for {Architecture.BILSTM_CRF.value}, not for {model.value}.")
    if seed and model.kind == Kind.TOPIC:
        raise RefusedError("A clause model takes no seed.")
    return {name: value for name, value in chosen.items() if value}


def _training_enqueue(project: Project, kind: str, trigger: str, chosen: dict[str, Any], *, send: bool) -> Job:
    subject = hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest() if chosen else ""
    return job_enqueue(project, kind, subject=subject, options={"trigger": trigger, **chosen}, send=send)


def labels_since_training(project: Project) -> int:
    return project.label_counter - cursor_of(project, TrainingJob.TRAIN).position.get("label_counter", 0)


def _trigger(project: Project, *, news: int, enough: int, last: datetime) -> str | None:
    if 0 < enough <= news:
        return "labels"
    if news and project.retrain_hours and not is_resting(project, last + timedelta(hours=project.retrain_hours)):
        return "schedule"
    return None


def training_poll(project: Project) -> None:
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
