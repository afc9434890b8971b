from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.errors import RefusedError
from annotation.jobs.runner import job_run, job_run_here
from annotation.jobs.services import job_cancel
from annotation.models import Job, JobState, Split
from annotation.models.jobs import Cursor
from annotation.projects.services import label_add, project_update
from models.tagging.model import load_model
from tests.models.transformer.tiny import tiny_encoder
from training.registry.services import newest_version
from training.registry.storage import version_folder
from training.runs.entities import snapshot_examples, snapshot_take
from training.runs.triggers import distillation_request, training_poll, training_request


def train(project, **how):
    project.refresh_from_db()
    return job_run_here(training_request(project, trigger="test", send=False, **how))


def test_a_snapshot_holds_no_audit_document_and_never_changes(depots, team):
    team.label(list(depots.sentences.all()))
    snapshot = snapshot_take(depots)
    examples = snapshot_examples(snapshot)
    assert len(examples) == depots.sentences.filter(split=Split.TRAINING).count() < depots.sentences.count()
    assert set(snapshot.documents.values_list("family__split", flat=True)) == {Split.TRAINING}
    assert snapshot_take(depots) == snapshot
    label_add(depots, name="carrier")
    assert snapshot_take(depots) != snapshot
    assert snapshot_examples(snapshot) == examples


def test_enough_new_labels_or_the_schedule_start_one_run(depots, team):
    project_update(depots, retrain_after=10)
    team.label_for_training(9)
    depots.refresh_from_db()
    training_poll(depots)
    assert not depots.jobs.filter(kind="train").exists()
    team.label_for_training(1)
    depots.refresh_from_db()
    training_poll(depots)
    training_poll(depots)
    assert depots.jobs.get(kind="train").options == {"trigger": "labels"}
    assert training_request(depots, trigger="button") == depots.jobs.get(kind="train")

    depots.jobs.all().delete()
    project_update(depots, retrain_after=0, retrain_hours=24)
    depots.refresh_from_db()
    Cursor.objects.create(project=depots, kind="train", position={"label_counter": 9})
    training_poll(depots)
    assert not depots.jobs.exists()
    Cursor.objects.update(moved_at=timezone.now() - timedelta(hours=25))
    training_poll(depots)
    assert depots.jobs.get().options == {"trigger": "schedule"}


def test_one_version_for_one_set_of_labels_however_often_it_is_asked_for(depots, team):
    team.label_for_training(30)
    job = train(depots)
    Job.objects.filter(pk=job.pk).update(state=JobState.QUEUED)
    assert job_run(job.pk)
    assert train(depots).result == {"version": 1, "trained": False}
    run = depots.versions.get().run
    assert (run.snapshot.examples, run.report["settings"]["seed"], bool(run.report["curve"])) == (30, 0, True)
    assert depots.jobs.filter(kind="sample", state=JobState.QUEUED).exists()


def test_a_label_added_to_a_live_project_reaches_the_next_model(depots, team):
    team.label_for_training(30)
    label_add(depots, name="carrier")
    train(depots)
    version = depots.versions.get()
    assert load_model(version_folder(version)).labels == ("WAREHOUSE", "CARRIER")
    assert {example.unknown for example in snapshot_examples(version.run.snapshot)} == {frozenset({"CARRIER"})}


def test_a_cancelled_run_makes_no_version(depots, team):
    team.label_for_training(30)
    job = training_request(depots, trigger="test", send=False)
    assert job_run_here(job, lambda *_: job_cancel(job)).state == JobState.CANCELLED
    assert not depots.versions.exists()


def test_a_base_that_cannot_be_had_fails_the_job_by_name(depots, team, tmp_path):
    team.label_for_training(10)
    job = train(depots, model="transformer", base=str(tmp_path / "no-such-encoder"))
    assert (job.state, "no-such-encoder" in job.message, depots.versions.count()) == (JobState.FAILED, True, 0)


def test_a_transformer_teaches_a_quick_model(depots, team, tmp_path):
    with pytest.raises(RefusedError, match="no transformer"):
        distillation_request(depots, trigger="test")
    team.label_for_training(40)
    assert train(depots, model="transformer", base=str(tiny_encoder(tmp_path / "encoder"))).result["version"] == 1
    assert newest_version(depots) is None
    job_run_here(distillation_request(depots, trigger="test", send=False))
    student = newest_version(depots)
    assert (student.run.teacher.number, student.run.snapshot.examples_by_people) == (1, 40)
    assert student.run.snapshot.examples > 40
    assert depots.annotations.count() == 40
