"""Which projects the scheduler looks at, and which workers `serve` wants."""

import sys
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotation.job_registry import Queue
from annotation.jobs import polls
from annotation.jobs.polls import projects_poll
from annotation.jobs.services import BACK_OFF, job_cancel, job_claim, job_enqueue, job_enqueue_unasked, job_finish
from annotation.models import JobState, Project
from annotation.models.jobs import PollSchedule
from annotation.operations.serving import standby
from annotation.operations.serving.children import worker_children
from annotation.projects.services import project_create


@pytest.fixture
def polled(project, monkeypatch):
    """Runs the scheduler's turn with the given poll first, and gives the slugs that a second poll saw."""
    project_create(name="Other")
    monkeypatch.setattr(polls, "AT_MOST_EVERY", timedelta(0))
    monkeypatch.setattr(polls, "PROJECT_POLLS", [f"{polls.__name__}.first", f"{polls.__name__}.second"])

    def turn(first=lambda project: None):
        seen = []
        for name, poll in {"first": first, "second": lambda project: seen.append(project.slug)}.items():
            monkeypatch.setattr(sys.modules[polls.__name__], name, poll, raising=False)
        projects_poll()
        return sorted(seen)

    return turn


def test_every_real_poll_takes_a_project_and_an_idle_site_costs_one_query(project, caplog, django_assert_num_queries):
    assert projects_poll()
    assert caplog.records == []
    with django_assert_num_queries(1):
        assert not projects_poll()


def test_a_write_makes_its_own_project_due_and_reading_does_not(polled, admin_client):
    assert (polled(), polled()) == (["deals", "other"], [])
    assert admin_client.get("/api/v1/projects/").json()["count"] == 2
    call_command("project", "list")
    assert polled() == []
    admin_client.patch("/api/v1/projects/other/", {"retrain_after": 7}, content_type="application/json")
    assert polled() == ["other"]
    call_command("member", "add", "deals", "annotator-1")
    assert polled() == ["deals"]


def test_the_end_of_a_job_makes_its_project_due(polled, project, django_capture_on_commit_callbacks):
    polled()
    with django_capture_on_commit_callbacks(execute=True):
        job_finish(job_claim(job_enqueue(project, "sync", send=False).pk), JobState.DONE)
    assert polled() == ["deals"]


def test_a_poll_that_fails_in_one_project_stops_nothing_else_and_is_tried_again(polled, project):
    assert polled(lambda one: 1 / (one != project)) == ["deals", "other"]
    soon = PollSchedule.objects.filter(due_at__lte=timezone.now() + polls.RETRY_AFTER)
    assert [schedule.project for schedule in soon] == [project]


def test_a_poll_that_backs_off_is_called_when_the_wait_is_over(polled, project):
    job_cancel(job_enqueue(project, "sync", send=False))
    polled(lambda one: job_enqueue_unasked(one, "sync", send=False))
    assert PollSchedule.objects.get(project=project).due_at == project.jobs.get().finished_at + BACK_OFF


def test_a_worker_is_wanted_from_its_first_job_until_a_quiet_minute_has_passed(project, settings):
    workers = standby.Standby(worker_children())

    def wanted():
        workers.adjust()
        return [queue for queue, child in workers.workers.items() if child.wanted]

    Project.objects.update(reading_paused=True)
    job_enqueue(project, "read", send=False)
    assert wanted() == []
    job = job_enqueue(project, "sync", send=False)
    assert wanted() == [Queue.QUICK]
    job = job_claim(job.pk)
    assert wanted() == [Queue.QUICK]
    job_finish(job, JobState.DONE)
    assert wanted() == [Queue.QUICK]
    settings.WORKER_IDLE_SECONDS = 0
    assert wanted() == []
