"""Shortcuts through the product's services."""

import tempfile
from pathlib import Path

from django.utils import timezone

from annotation.documents.ingest import document_ingest
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import job_enqueue
from annotation.labelling.answers import Answer, Change, answers_store
from annotation.labelling.results import result_from_topics as result_from_topics
from annotation.members.services import member_add
from annotation.models import JobState, Role
from lexiscan.reading import find_sources
from tests.support.server import result_of


def intake_of(project, content, name="contract.txt"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(name).name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return document_ingest(project, next(find_sources([path])), name=name, send=False)


def ingest(project, content, name="contract.txt"):
    intake = intake_of(project, content, name)
    job_run_here(intake.job)
    intake.document.refresh_from_db()
    return intake.document


def person(project, username, role=Role.ANNOTATOR):
    return member_add(project, username=username, role=role).member.user


def answer_store(task, answer, *, at):
    """Returns the revision, if it is news."""
    return next(iter(answers_store(task.project, [Change(task.pk, answer, at)])), None)


def answer(task, spans=(), *, skipped=False):
    return answer_store(task, Answer(task.pk, result_of(spans), skipped, 4.0), at=timezone.now())


def run_job(project, kind, **details):
    job = job_run_here(job_enqueue(project, kind, send=False, **details))
    assert job.state == JobState.DONE, job.message
    return job
