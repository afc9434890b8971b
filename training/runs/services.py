"""The training job."""

import tempfile
from pathlib import Path

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue.topics import last_topic_answer
from annotation.models import Kind
from models.tagging.model import ModelError
from training.job_table import TrainingJob
from training.models import Architecture, ModelVersion, TrainingRun
from training.registry.services import evaluation_request, newest_version
from training.registry.storage import archive_store
from training.runs.checkpoints import checkpoint_discard
from training.runs.encoders import NONE, WITHOUT_ENCODER
from training.runs.planning import run_plan
from training.runs.pruning import registry_prune
from training.runs.taggers import TaggerRun
from training.runs.topics import clause_fit, first_versions_assign
from training.runs.triggers import training_request

FINE_TUNE_FROM = 1000
"""Labelled sentences. From here a GPU also fine-tunes the encoder, and the test set says whether that is better."""


def training_job(context: JobContext) -> dict[str, object]:
    """Train a model and register it as a version, unless the last one was trained on the same."""
    last_answer = last_topic_answer(context.job.project)
    training = run_plan(context)
    trained = not hasattr(training, "version")
    tagger = TaggerRun(context, training) if Architecture(training.architecture).kind == Kind.ENTITY else None
    try:
        version = _train(context, training, tagger) if trained else training.version
        # The new queue does not wait for the estimate, but the promotion does.
        if tagger and training.job == context.job:
            tagger.estimate(version)
    except ModelError as error:
        raise RefusedError(str(error)) from error
    if not trained:
        first_versions_assign(version)
    if training.job == context.job:
        evaluation_request(training.project, version.kind)
        _fine_tune_if_due(training)
    if context.job.kind == TrainingJob.TRAIN_CLAUSES:
        cursor_move(context.job, last_topic_answer=last_answer)
    return {"version": version.number, "trained": trained, "message": _outcome(version, trained=trained)}


def _outcome(version: ModelVersion, *, trained: bool) -> str:
    run = version.run
    message = f"Nothing has changed since version {version.number} was trained."
    if trained:
        message = f"Version {version.number} was trained on {run.snapshot.examples} sentences."
        if not run.snapshot.examples and run.architecture == Architecture.CLAUSES:
            message = f"Version {version.number} starts from the topics' wording. Answers will improve it."
    return f"{message} {WITHOUT_ENCODER}" if run.options.get("encoder") == NONE else message


def _train(context: JobContext, training: TrainingRun, tagger: TaggerRun | None) -> ModelVersion:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        if tagger:
            training.report = tagger.fit(folder)
        else:
            training.report = clause_fit(training, folder, lambda at: context.report(at.done, at.message))
        version = _register(context, training, archive_store(training.project, folder))
    checkpoint_discard(training)
    registry_prune(training.project)
    return version


def _fine_tune_if_due(training: TrainingRun) -> None:
    """It takes minutes, so it is repeated only when the labels have doubled."""
    if training.report.get("device") != "cuda" or not (encoder := training.report.get("encoder")):
        return
    last = newest_version(training.project, Architecture.TRANSFORMER)
    enough = max(FINE_TUNE_FROM, 2 * last.run.snapshot.examples_by_people if last else 0)
    if training.snapshot.examples_by_people >= enough:
        training_request(training.project, trigger="labels", model=Architecture.TRANSFORMER, base=encoder)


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
    return version
