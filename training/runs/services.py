"""The training job."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue.topics import last_topic_answer
from annotation.models import Kind, Project, Split
from models.tagging.interface import Progress
from models.tagging.model import ModelError
from training.job_table import TrainingJob
from training.models import Architecture, ModelVersion, TrainingRun
from training.registry.services import evaluation_request
from training.registry.storage import archive_store, version_folder
from training.runs.checkpoints import SharedCheckpoint, checkpoint_discard
from training.runs.entities import snapshot_examples
from training.runs.planning import run_plan
from training.runs.pruning import registry_prune
from training.runs.topics import clause_fit, first_versions_assign

UNLABELLED_SENTENCES = 50_000


def training_job(context: JobContext) -> dict[str, object]:
    """Train a model and register it as a version, unless the last one was trained on the same."""
    last_answer = last_topic_answer(context.job.project)
    training = run_plan(context)
    trained = not hasattr(training, "version")
    if trained:
        version = _train(context, training)
        message = f"Version {version.number} was trained on {training.snapshot.examples} sentences."
    else:
        version = training.version
        first_versions_assign(version)
        message = f"Nothing has changed since version {version.number} was trained."
    if context.job.kind == TrainingJob.TRAIN_CLAUSES:
        cursor_move(context.job, last_topic_answer=last_answer)
    return {"version": version.number, "trained": trained, "message": message}


def _train(context: JobContext, training: TrainingRun) -> ModelVersion:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            training.report = _fit(context, training, Path(scratch, "model"))
        except ModelError as error:
            raise RefusedError(str(error)) from error
        version = _register(context, training, archive_store(training.project, Path(scratch, "model")))
    checkpoint_discard(training)
    registry_prune(training.project)
    return version


def _unlabelled(project: Project) -> list[str]:
    sentences = project.sentences.filter(split=Split.TRAINING).order_by("pk")
    return list(sentences.values_list("content", flat=True)[:UNLABELLED_SENTENCES])


def _fit(context: JobContext, training: TrainingRun, folder: Path) -> dict[str, Any]:
    """torch is first imported here, in the worker's child, so CUDA is never touched before a fork."""
    if Architecture(training.architecture).kind == Kind.TOPIC:
        return clause_fit(training, folder, lambda progress: context.report(progress.done, progress.message))
    checkpoint = SharedCheckpoint(context, training)

    def on_progress(progress: Progress) -> None:
        checkpoint.share()
        context.report(progress.done, progress.message)

    data = (snapshot_examples(training.snapshot), training.snapshot.labels, folder)
    common: dict[str, Any] = {
        "name": training.project.slug,
        "checkpoint": checkpoint.folder,
        "on_progress": on_progress,
    }
    if training.architecture == Architecture.TRANSFORMER:
        from models.tagging.transformer.training import TransformerSettings, train_transformer

        device = "cuda" if settings.GPU_WORKER else "auto"
        filter_from = version_folder(None) if training.project.use_starter else None
        return train_transformer(
            *data,
            base=training.base,
            filter_from=filter_from,
            settings=TransformerSettings(device=device),
            **common,
        )
    from models.tagging.training import PRESETS, train_model

    return train_model(
        *data,
        start_from=version_folder(training.parent) if training.base else None,
        unlabelled=() if training.base else _unlabelled(training.project),
        settings=replace(PRESETS["default"], device="cuda" if settings.GPU_WORKER else "cpu"),
        **common,
    )


@transaction.atomic
def _register(context: JobContext, training: TrainingRun, archive: str) -> ModelVersion:
    context.confirm()
    project = project_lock(training.project)
    last = project.versions.first()
    training.save()
    number, kind = last.number + 1 if last else 1, Architecture(training.architecture).kind
    version = project.versions.create(number=number, kind=kind, run=training, archive=archive)
    if training.architecture == Architecture.BILSTM_CRF:
        job_enqueue(project, TrainingJob.SAMPLE)
    first_versions_assign(version)
    if training.architecture == Architecture.CLAUSES:
        job_enqueue(project, TrainingJob.SAMPLE_TOPICS)
    evaluation_request(project, kind)
    return version
