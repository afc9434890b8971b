import re

import pytest

from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.labelling import assignment
from annotation.labelling.assignment import task_next
from annotation.models import Purpose, Split
from diligence.records.services import outdated, project_records
from tests.support.projects import answer, person, run_job
from training.evaluation.entities import draw_poll
from training.models import Architecture
from training.registry.services import model_promote, promoted_version, version_named
from training.runs.pruning import KEPT
from training.runs.triggers import training_request


def train_and_judge(project):
    project.refresh_from_db()
    job_run_here(training_request(project, trigger="test", send=False))
    run_job(project, "evaluate")
    return project.versions.first()


@pytest.fixture
def audited(depots, team):
    for _ in range(3):
        run_job(depots, "audit-draw")
    team.label([draw.sentence for draw in depots.evaluation_draws.all()])


def test_test_tasks_are_unprefilled_draws_that_come_sooner_at_first(demo, monkeypatch):
    monkeypatch.setattr(assignment, "EARLY_TEST_TASKS", 3)
    user = person(demo, "annotator-1")
    answer(task_next(demo, user))
    draw_poll(demo)
    job_run_here(demo.jobs.get(kind="audit-draw"))
    tasks = []
    for _ in range(20):
        tasks.append(task_next(demo, user))
        answer(tasks[-1])
    audit = [task for task in tasks if task.purpose == Purpose.TEST]
    assert [(task.prefill, task.sentence.split) for task in audit] == [([], Split.TEST)] * 4
    assert [tasks.index(task) + 1 for task in audit] == [3, 6, 9, 18]
    assert all(task.sentence.split == Split.TRAINING for task in tasks if task not in audit)
    assert all(0 < draw.probability <= 1 for draw in demo.evaluation_draws.all())


def test_a_better_model_is_promoted_and_one_from_corrupted_labels_is_refused(depots, team, audited, admin_client):
    before = list(project_records(depots, fresh=False))
    team.label_for_training()
    good = train_and_judge(depots)
    assert (promoted_version(depots), depots.promotions.get().evidence["verdict"]) == (good, "better")
    f1 = good.quality["all"]["f1"]
    assert 0.7 < f1["low"] < f1["value"] <= f1["high"]
    assert outdated(depots).count() == len(before)
    run_job(depots, "records", subject="all")
    assert all(
        record.model == "depots-1" and record.fields["WAREHOUSE"] for record in project_records(depots, fresh=False)
    )

    team.label_for_training(pattern=re.compile("today"))
    corrupted = train_and_judge(depots)
    assert (promoted_version(depots), corrupted.comparison["verdict"]) == (good, "worse")
    assert "Worse: F1 -" in admin_client.get("/projects/depots/models/").text
    assert corrupted.run.snapshot.digest in admin_client.get("/projects/depots/models/2/").text


def test_without_evidence_only_an_admin_promotes_and_old_candidates_are_pruned(depots, team, admin_client, monkeypatch):
    monkeypatch.setitem(KEPT, Architecture.BILSTM_CRF, 1)
    team.label_for_training(10)
    first = train_and_judge(depots)
    assert (promoted_version(depots), first.comparison["verdict"]) == (None, "too little evidence")
    assert "too little evidence to promote" in admin_client.get("/projects/depots/models/").text
    model_promote(first)
    for count in (11, 12):
        team.label_for_training(count)
        train_and_judge(depots)
    assert [(version.number, version.pruned) for version in depots.versions.all()] == [
        (3, False),
        (2, True),
        (1, False),
    ]
    assert [bool(snapshot.file) for snapshot in depots.snapshots.order_by("pk")] == [True, False, True]
    with pytest.raises(RefusedError, match="pruned"):
        version_named(depots, "2")
