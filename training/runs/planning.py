"""Settles what a training job will do, before it does any of it."""

from typing import Any

from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.models import Project
from training.job_table import CLAUSE_TRAINING_JOBS, TrainingJob
from training.models import Architecture, ModelVersion, TrainingRun
from training.registry.services import newest_distilled
from training.registry.storage import starter_name
from training.runs.distillation import teacher_labels
from training.runs.entities import snapshot_take
from training.runs.topics import clause_snapshot_take


def _start(project: Project, parent: ModelVersion | None) -> dict[str, Any]:
    base = parent.name if parent else starter_name() if project.use_starter else ""
    return {"architecture": Architecture.BILSTM_CRF, "base": base, "parent": parent}


def run_plan(context: JobContext) -> TrainingRun:
    """The job's run from an earlier attempt, or a finished run that it would only repeat, or a new one."""
    job, project = context.job, context.job.project
    if planned := project.runs.filter(job=job).first():
        return planned
    inputs: dict[str, Any]
    if job.kind in CLAUSE_TRAINING_JOBS:
        architecture = Architecture(job.options.get("architecture", Architecture.CLAUSES))
        snapshot = clause_snapshot_take(project, architecture)
        inputs = {"architecture": architecture, "base": job.options.get("base", ""), "snapshot": snapshot}
    elif job.kind == TrainingJob.TRAIN_TRANSFORMER:
        inputs = {
            "architecture": Architecture.TRANSFORMER,
            "base": job.options["base"],
            "snapshot": snapshot_take(project),
        }
    elif job.kind == TrainingJob.DISTIL:
        teacher = project.versions.get(pk=job.options["teacher"])
        snapshot = snapshot_take(project, teacher_labels(context, teacher))
        inputs = _start(project, None) | {"teacher": teacher, "snapshot": snapshot}
    else:
        cursor_move(job, label_counter=project.label_counter)
        # Starting from a distilled version keeps what it was taught, without the cost of its many examples.
        inputs = _start(project, newest_distilled(project)) | {"snapshot": snapshot_take(project)}
    last = project.runs.exclude(version=None).filter(architecture=inputs["architecture"]).first()
    if last and all(getattr(last, name) == value for name, value in inputs.items()):
        return last
    return project.runs.create(job=job, trigger=job.options["trigger"], **inputs)
