"""Which job is next, and waking the workers for it.

A message to the broker only says that a queue has work. The worker takes jobs from the database until none is due.
"""

import logging
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.job_registry import JOB_KINDS, Queue, kinds_in
from annotation.job_table import READING_JOBS
from annotation.models import Job, JobState, Project

logger = logging.getLogger(__name__)


WAKE_AT_MOST = 8
WAKE_AGAIN_AFTER = timedelta(seconds=10)
WAKE_UP_EXPIRES_SECONDS = 60


def runnable_jobs() -> QuerySet[Job]:
    waiting = Job.objects.filter(state=JobState.QUEUED)
    paused = Project.objects.filter(reading_paused=True)
    return waiting.exclude(kind__in=READING_JOBS, project__in=paused)


def due_jobs(queue: Queue) -> QuerySet[Job]:
    """The queue's jobs that could start now, oldest first."""
    twin = Job.objects.filter(
        project=OuterRef("project"), kind=OuterRef("kind"), subject=OuterRef("subject"), state=JobState.RUNNING
    )
    waiting = runnable_jobs().filter(~Exists(twin), kind__in=kinds_in(queue))
    return waiting.exclude(not_before__gt=timezone.now()).order_by("id")


def busy_queues() -> dict[Queue, bool]:
    """The queues with a job that waits or runs, and for each whether one waits."""
    busy: dict[Queue, bool] = {}
    with connection.cursor() as cursor:
        cursor.execute(*_active_jobs_query())
        for kind, state, paused in cursor.fetchall():
            waits = state == JobState.QUEUED
            if kind in JOB_KINDS and not (waits and paused and kind in READING_JOBS):
                busy[JOB_KINDS[kind].queue] = waits or busy.get(JOB_KINDS[kind].queue, False)
    return busy


@cache
def _active_jobs_query() -> tuple[str, tuple[Any, ...]]:
    """Compiled once, since an idle site asks several times a second and compiling costs more than running."""
    active = Job.objects.filter(state__in=(JobState.QUEUED, JobState.RUNNING)).order_by()
    return active.values_list("kind", "state", "project__reading_paused").distinct().query.sql_with_params()


def queue_wake(queue: Queue) -> bool:
    from lexiscan.site.celery import app

    try:
        app.send_task("work", args=[queue.value], queue=queue.value, expires=WAKE_UP_EXPIRES_SECONDS, retry=False)
    except Exception:
        logger.exception("The broker did not take a wake-up for the %s queue. The sweep will send another.", queue)
        return False
    return True


def jobs_send(jobs: Iterable[Job]) -> None:
    """Wake a worker for each of these jobs, up to a few for each queue."""
    for queue, count in Counter(JOB_KINDS[job.kind].queue for job in jobs).items():
        if not all(queue_wake(queue) for _ in range(min(count, WAKE_AT_MOST))):
            return


def job_announce(job: Job) -> None:
    """The jobs of a backlog have woken the workers already."""
    queue = JOB_KINDS[job.kind].queue
    if not due_jobs(queue)[WAKE_AT_MOST:].exists():
        queue_wake(queue)


def queues_wake() -> None:
    """Make up for messages that the broker lost, and for jobs whose rest is over."""
    now = timezone.now()
    for queue in Queue:
        first = due_jobs(queue).first()
        if first and not (first.sent_at and first.sent_at > now - WAKE_AGAIN_AFTER):
            Job.objects.filter(pk=first.pk).update(sent_at=now)
            if not queue_wake(queue):
                return
