import errno
import subprocess
import sys
from datetime import timedelta

import pytest
from botocore.exceptions import EndpointConnectionError
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from annotation.errors import RefusedError
from annotation.job_registry import JOB_KINDS, JobKind, Queue
from annotation.jobs.queues import due_jobs
from annotation.jobs.runner import JobContext, JobWithdrawnError, job_run, job_run_here, job_run_next
from annotation.jobs.services import (
    MAX_ATTEMPTS,
    job_cancel,
    job_claim,
    job_enqueue,
    job_enqueue_unasked,
    job_finish,
    jobs_recover,
    jobs_sweep,
    may_start_here,
)
from annotation.models import Job, JobState


class TrialJob(JobKind):
    TRIAL = "test", "A test", "annotation.job_registry.handler"


@pytest.fixture
def job_that(project, monkeypatch):
    def make(handler):
        monkeypatch.setattr(sys.modules["annotation.job_registry"], "handler", handler, raising=False)
        monkeypatch.setitem(JOB_KINDS, "test", TrialJob.TRIAL)
        return job_enqueue(project, "test", send=False)

    return make


def state_of(job):
    job.refresh_from_db()
    return job.state


def test_a_job_delivered_twice_runs_once(job_that):
    runs = []
    job = job_that(lambda run: runs.append(1) or {"answer": 42})
    assert [job_run(job.pk), job_run(job.pk)] == [True, False]
    assert (state_of(job), job.result, runs) == (JobState.DONE, {"answer": 42}, [1])


def test_requests_that_arrive_together_make_one_job(project):
    assert job_enqueue(project, "sync", send=False) == job_enqueue(project, "sync", send=False)


def test_a_request_during_a_run_waits_for_it(project):
    running = job_claim(job_enqueue(project, "sync", send=False).pk)
    waiting = job_enqueue(project, "sync", send=False)
    assert waiting != running
    assert job_claim(waiting.pk) is None
    job_finish(running, JobState.DONE)
    assert job_claim(waiting.pk) == waiting


def test_a_refusal_fails_at_once_with_its_reason(job_that):
    def refuse(run):
        raise RefusedError("No such thing.")

    job = job_run_here(job_that(refuse))
    assert (job.state, job.message, job.attempts) == (JobState.FAILED, "No such thing.", 1)


def test_a_fault_is_retried_and_then_reported_without_its_text(job_that):
    def fail(run):
        raise KeyError("a confidential clause")

    job = job_run_here(job_that(fail))
    assert (job.state, job.attempts) == (JobState.FAILED, MAX_ATTEMPTS)
    assert "KeyError" in job.message
    assert "confidential" not in job.message


def test_a_job_whose_process_died_is_taken_back_at_once(project):
    job = job_claim(job_enqueue(project, "sync", send=False).pk)
    jobs_recover()
    assert state_of(job) == JobState.RUNNING
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    Job.objects.update(pid=gone.pid)
    jobs_recover()
    assert state_of(job) == JobState.QUEUED


def test_a_silent_worker_loses_its_job_and_cannot_store_a_result(project):
    silent = job_claim(job_enqueue(project, "sync", send=False).pk)
    Job.objects.update(host="elsewhere", heartbeat_at=timezone.now() - timedelta(hours=1))
    jobs_recover()
    successor = job_claim(silent.pk)
    with pytest.raises(JobWithdrawnError):
        JobContext(silent).confirm()
    job_finish(silent, JobState.DONE)
    assert state_of(successor) == JobState.RUNNING


def test_a_lost_message_is_sent_again(project):
    job = job_enqueue(project, "sync", send=False)
    Job.objects.update(sent_at=(long_ago := timezone.now() - timedelta(hours=1)))
    jobs_sweep()
    job.refresh_from_db()
    assert job.sent_at > long_ago


def test_cancelling_stops_a_running_job_at_its_next_report(job_that):
    def work(run):
        job_cancel(run.job)
        run.report(0.5)
        pytest.fail("The job went on.")

    assert job_run_here(job_that(work)).state == JobState.CANCELLED


def test_the_scheduler_does_not_restart_what_was_just_cancelled(project):
    job_cancel(job_enqueue(project, "sync", send=False))
    job_enqueue_unasked(project, "sync", send=False)
    assert project.jobs.count() == 1


def test_time_left_follows_the_recent_pace():
    run = JobContext(None)
    run.reports.extend([(0, 0), (1, 0.5), *((10 * step, 0.5 + step / 100) for step in range(1, 11))])
    assert run.seconds_left() == pytest.approx(400)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OperationalError("server closed the connection"), "The database does not answer."),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full."),
        (EndpointConnectionError(endpoint_url="the store"), "The file store does not answer."),
    ],
)
def test_an_outage_uses_up_no_attempt(job_that, error, said):
    errors = [error] * (2 * MAX_ATTEMPTS)

    def work(run):
        if errors:
            raise RefusedError("The file is damaged.") from errors.pop()
        return {}

    job = job_that(work)
    with pytest.raises(RefusedError, match=said):
        job_run_here(job)
    assert not job_run_next(due_jobs(Queue.QUICK)), "It rests before it is tried again."
    while job_run(job.pk):
        pass
    assert (state_of(job), job.attempts) == (JobState.DONE, 1)


def test_a_bad_statement_is_no_outage(job_that):
    @transaction.atomic
    def work(run):
        connection.cursor().execute("SELECT no_such_function()")

    assert job_run_here(job_that(work)).state == JobState.FAILED


def die(job, progress=0):
    job_claim(job.pk)
    Job.objects.filter(pk=job.pk).update(
        host="elsewhere", progress=progress, heartbeat_at=timezone.now() - timedelta(hours=1)
    )
    jobs_recover()
    job.refresh_from_db()


def test_long_work_survives_any_number_of_kills_as_long_as_it_gets_further(project):
    job = job_enqueue(project, "train", send=False)
    for tenths in range(1, 9):
        die(job, tenths / 10)
    assert (job.state, job.attempts) == (JobState.QUEUED, 0)
    for _ in range(MAX_ATTEMPTS):
        die(job, 0.8)
    assert job.state == JobState.FAILED


def test_a_last_attempt_runs_alone(project):
    suspect, other, next_one = (job_enqueue(project, "sync", subject=name, send=False) for name in "abc")
    die(suspect)
    die(suspect)
    running = job_claim(other.pk)
    assert (may_start_here(suspect), may_start_here(next_one)) == (False, True)
    job_finish(running, JobState.DONE)
    assert may_start_here(suspect)
    job_claim(suspect.pk)
    assert not may_start_here(next_one)


def test_silence_during_an_outage_is_not_held_against_a_job(project):
    job = job_claim(job_enqueue(project, "sync", send=False).pk)
    Job.objects.update(host="elsewhere", heartbeat_at=timezone.now() - timedelta(hours=1))
    jobs_sweep(trust_silence=False)
    assert state_of(job) == JobState.RUNNING
