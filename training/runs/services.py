"""The training job."""

import tempfile
from pathlib import Path

from django.db import transaction

from annotation.errors import RefusedError
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue
from annotation.models import Project, Split
from annotation.projects.services import project_lock
from models.tagging.model import STARTER, ModelError
from models.tagging.training import train_model
from training.models import Architecture, ModelVersion, TrainingRun, Watermark
from training.registry.storage import archive_store, starter_name
from training.runs.snapshots import snapshot_examples, snapshot_take

UNLABELLED_SENTENCES = 50_000


def training_job(run: Run) -> dict[str, object]:
    training = TrainingRun.objects.filter(job=run.job).first() or _plan(run)
    if hasattr(training, "version"):
        message = f"Nothing has changed since version {training.version.number} was trained."
        return {"version": training.version.number, "trained": False, "message": message}
    version = _train(run, training)
    message = f"Version {version.number} was trained on {training.snapshot.examples} sentences."
    return {"version": version.number, "trained": True, "message": message}


def _plan(run: Run) -> TrainingRun:
    """A new run or, where nothing has changed, the finished one that it would repeat."""
    project = run.job.project
    Watermark.objects.update_or_create(project=project, defaults={"label_counter": project.label_counter})
    inputs = {
        "snapshot": snapshot_take(project),
        "architecture": Architecture.BILSTM_CRF,
        "base": starter_name() if project.use_starter else "",
    }
    last = project.runs.exclude(version=None).first()
    if last and all(getattr(last, name) == value for name, value in inputs.items()):
        return last
    return project.runs.create(job=run.job, trigger=run.job.options["trigger"], **inputs)


def _unlabelled(project: Project) -> list[str]:
    sentences = project.sentences.filter(split=Split.TRAINING).order_by("pk")
    return list(sentences.values_list("content", flat=True)[:UNLABELLED_SENTENCES])


def _train(run: Run, training: TrainingRun) -> ModelVersion:
    project = training.project
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        try:
            training.report = train_model(
                snapshot_examples(training.snapshot),
                training.snapshot.labels,
                folder,
                name=project.slug,
                start_from=STARTER if training.base else None,
                unlabelled=() if training.base else _unlabelled(project),
                on_progress=lambda progress: run.report(progress.done, progress.message),
            )
        except ModelError as error:
            raise RefusedError(str(error)) from error
        archive = archive_store(project, folder)
    with transaction.atomic():
        run.confirm()
        last = project_lock(project).versions.first()
        training.save()
        version = project.versions.create(number=last.number + 1 if last else 1, run=training, archive=archive)
        job_enqueue(project, "sample")
    return version
