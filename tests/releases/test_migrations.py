"""The data migrations keep kinds of row that the kept home of 0.1.0 happens to lack."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.server import Server
from tests.support.tools import REPOSITORY

HOME = Path(__file__).with_name("0.1.0") / "home.zip"
DAY = "2024-03-04 05:06:07"
KINDS = [
    "read",
    "scan",
    "sync",
    "agreement",
    "train",
    "train-transformer",
    "distil",
    "train-clauses",
    "train-clauses-large",
    "audit-draw",
    "audit-draw-topics",
    "evaluate",
    "sample",
    "sample-topics",
    "records",
    "doubts",
    "clauses",
    "screen",
    "screen-apply",
    "recall",
    "recall-draw",
]
DONE = [
    ("audit-draw", "done", {"drawn": 9, "documents": 2}),
    ("audit-draw", "done", {"drawn": 0, "documents": 3, "message": "Nothing to draw."}),
    ("audit-draw", "failed", {}),
    ("audit-draw-topics", "done", {"drawn": 4, "documents": 3}),
    ("doubts", "done", {"label_counter": 20}),
    ("sample-topics", "done", {"situation": "abc", "queued": 7}),
    ("train-clauses", "done", {"last_topic_answer": 11}),
]
WARNINGS = [
    {"code": "ambiguous_date", "message": "The effective date, 03/04/2024, may be 2024-03-04 or 2024-04-03."},
    {"code": "ambiguous_date", "message": "The termination date, 05/06/2025, may be 2025-05-06 or 2025-06-05."},
    {"code": "ambiguous_amount", "message": "1.000 may be one or a thousand."},
]


def add_released_rows(database):
    def insert(table, **row):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
        database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)

    job = {"project_id": 1, "host": "", "message": "", "created_at": DAY}
    job |= dict.fromkeys(["attempts", "outages", "progress", "furthest"], 0)
    for kind, state, result in DONE:
        insert("annotation_job", **job, kind=kind, subject="", options={}, state=state, result=result)
    for kind in KINDS:
        insert("annotation_job", **job, kind=kind, subject="made", options={"of": kind}, state="queued", result={})
    status = {"project_id": 1, "last_answer": 25, "entities": 30, "families": 3}
    insert("training_auditstatus", **status, sentences=40, starter_quality={"f1": 0.5})
    insert("training_topicauditstatus", **status, sentences=60, starter_quality={"aupr": 0.7})
    database.execute("UPDATE training_topicdetails SET first_version_id = 1, recall = 0.8 WHERE topic_id = 2")
    warn = "UPDATE training_storedrecord SET data = json_set(data, '$.warnings', json(?)) WHERE id = 1"
    database.execute(warn, [json.dumps(WARNINGS)])
    database.commit()


def print_rows():
    """Runs in the upgraded installation."""
    from annotation.job_registry import JOB_KINDS
    from annotation.models import Project
    from diligence.records.services import found_record

    project = Project.objects.get(slug="demo")
    waiting = project.jobs.filter(subject="made", state="queued")
    warnings = found_record(project.documents.get(pk=1)).warnings
    topic = project.labels.get(pk=2)
    rows = {
        "cursors": {cursor.kind: cursor.position for cursor in project.cursors.all()},
        "moved": {cursor.kind: f"{cursor.moved_at:%F %T}" for cursor in project.cursors.all()},
        "waiting": {job.kind: job.options for job in waiting if job.kind in JOB_KINDS},
        "status": {status.kind: [status.sentences, status.starter_quality] for status in project.evaluations.all()},
        "first_versions": list(project.labels.filter(first_version__version__number=1).values_list("pk", flat=True)),
        "recall": topic.details.recall,
        "warnings": [[warning.code, warning.field] for warning in warnings],
    }
    print(json.dumps(rows))


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    installation = Server(tmp_path_factory.mktemp("upgraded") / "home")
    shutil.unpack_archive(HOME, installation.home)
    with closing(sqlite3.connect(installation.home / "database" / "lexiscan.sqlite3")) as database:
        add_released_rows(database)
    installation.environment["PYTHONPATH"] = str(REPOSITORY)
    code = "from tests.releases.test_migrations import print_rows; print_rows()"
    return json.loads(installation.run("shell", "--no-imports", "--command", code).stdout)


def test_polls_go_on_from_the_last_job_that_was_done(upgraded):
    assert upgraded["cursors"] == {
        "audit-draw": {"drawn": 0, "documents": 3},
        "audit-draw-topics": {"drawn": 4, "documents": 3},
        "doubts": {"label_counter": 20},
        "sample-topics": {"situation": "abc", "queued": 7},
        "train-clauses": {"last_topic_answer": 11},
        "train": {"label_counter": 25},
    }
    assert upgraded["moved"]["train-clauses"] == DAY


def test_jobs_of_every_released_kind_still_wait_and_have_a_handler(upgraded):
    assert upgraded["waiting"] == {kind: {"of": kind} for kind in KINDS}


def test_both_kinds_of_model_keep_their_evaluation_status(upgraded):
    assert upgraded["status"] == {"entity": [40, {"f1": 0.5}], "topic": [60, {"aupr": 0.7}]}


def test_a_topic_keeps_its_first_version_and_settings(upgraded):
    assert upgraded["first_versions"] == [2]
    assert upgraded["recall"] == 0.8


def test_stored_warnings_about_dates_name_their_field(upgraded):
    assert upgraded["warnings"] == [
        ["ambiguous_date", "effective_date"],
        ["ambiguous_date", "termination_date"],
        ["ambiguous_amount", None],
    ]
