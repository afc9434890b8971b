"""Settles what a training job will do, before it does any of it."""

from typing import Any

from annotation.errors import RefusedError
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.models import Project
from training.job_table import CLAUSE_TRAINING_JOBS, TrainingJob
from training.models import Architecture, Snapshot, TrainingRun
from training.registry.storage import starter_name
from training.runs.distillation import teacher_labels
from training.runs.encoders import default_encoder, encoder_fetch, languages_of
from training.runs.entities import snapshot_examples, snapshot_take
from training.runs.taggers import PAPER
from training.runs.topics import clause_snapshot_take


def _tagger_inputs(project: Project, asked: dict[str, Any], snapshot: Snapshot) -> dict[str, Any]:
    """What decides a BiLSTM-CRF. An encoder that was asked for by name must be had; the default one may be missing."""
    options: dict[str, Any] = {name: asked[name] for name in ("preset", "seed") if name in asked}
    papers = options.get("preset") == PAPER
    if base := asked.get("base"):
        if papers:
            raise RefusedError(f"The preset {PAPER} has no encoder, so it takes no base.")
        encoder_fetch(base)
        options["encoder"] = base
    elif not papers and "teacher" not in asked:
        options["encoder"] = default_encoder(languages_of([each.sentence.text for each in snapshot_examples(snapshot)]))
    start = starter_name() if project.use_starter and not papers else ""
    return {"architecture": Architecture.BILSTM_CRF, "base": start, "snapshot": snapshot, "options": options}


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
            "options": {"seed": job.options["seed"]} if "seed" in job.options else {},
        }
    elif job.kind == TrainingJob.DISTIL:
        teacher = project.versions.get(pk=job.options["teacher"])
        snapshot = snapshot_take(project, teacher_labels(context, teacher))
        inputs = _tagger_inputs(project, job.options, snapshot) | {"teacher": teacher}
    else:
        cursor_move(job, label_counter=project.label_counter)
        inputs = _tagger_inputs(project, job.options, snapshot_take(project)) | {"teacher": None}
    last = project.runs.exclude(version=None).filter(architecture=inputs["architecture"]).first()
    if last and all(getattr(last, name) == value for name, value in inputs.items()):
        return last
    return project.runs.create(job=job, trigger=job.options["trigger"], **inputs)
