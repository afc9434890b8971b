"""Runs jobs, the same way in a worker and in a command."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from django import db
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from tenacity import Retrying, retry_if_exception, stop_after_delay, stop_never, wait_exponential

from annotation.errors import RefusedError
from annotation.job_registry import JOB_KINDS
from annotation.jobs.outages import outage_behind
from annotation.jobs.services import (
    job_claim,
    job_finish,
    job_move,
    job_release,
    job_wait_out,
    jobs_recover,
    may_start_here,
    while_held,
)
from annotation.models import Job, JobState, Project

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 10
REPORT_SECONDS = 1.0
PACE_REPORTS = 240
COMMAND_PATIENCE_SECONDS = 20

Watcher = Callable[[float, str], None]


class JobWithdrawnError(Exception):
    """The job was cancelled, or given to another worker."""


class JobPausedError(Exception):
    """The job should go back to the queue, through no fault of its own."""


class JobMovedError(Exception):
    """The job turned out to be of another kind."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


def reconnect() -> None:
    """Have the next query open a new connection, unless a transaction depends on this one."""
    if not connection.in_atomic_block:
        connection.close()


@dataclass
class JobContext:
    """What a job's handler is given."""

    job: Job
    watcher: Watcher | None = None
    reports: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=PACE_REPORTS))

    def report(self, progress: float, message: str = "") -> None:
        now = time.monotonic()
        if self.reports and now - self.reports[-1][0] < REPORT_SECONDS:
            return
        self.reports.append((now, progress))
        try:
            self.confirm(progress=progress, message=message, seconds_left=self.seconds_left())
        except db.OperationalError:
            if connection.in_atomic_block:
                raise
            reconnect()  # hours of training are not thrown away for a progress bar
        if self.watcher:
            self.watcher(progress, message)

    def seconds_left(self) -> float | None:
        """From the recent pace, so that neither start-up nor the leap to a checkpoint distorts it."""
        recent = list(self.reports)[len(self.reports) // 2 :]
        (then, done_then), (now, done) = recent[0], recent[-1]
        return (1 - done) * (now - then) / (done - done_then) if done > done_then and len(recent) > 2 else None

    def confirm(self, **news: object) -> None:
        """Call inside the transaction that stores the result, so that only the job's holder stores one."""
        if connection.in_atomic_block and connection.features.has_select_for_update:
            # The project first, as everywhere else: a deletion holds it while it removes jobs.
            list(Project.with_deleted.select_for_update(no_key=True).filter(pk=self.job.project_id).values_list("pk"))
        if not while_held(self.job).update(heartbeat_at=timezone.now(), **news):
            raise JobWithdrawnError


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            try:
                while_held(job).update(heartbeat_at=timezone.now())
            except db.Error:
                logger.warning("%s missed a heartbeat.", job)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _attempt(job: Job, watcher: Watcher | None) -> Callable[[], None]:
    """Run the handler, and return what records its outcome."""
    try:
        result = import_string(JOB_KINDS[job.kind].handler)(JobContext(job, watcher))
    except JobWithdrawnError:
        return lambda: None
    except JobPausedError:
        return partial(job_release, job, why="Paused.", blame=False)
    except JobMovedError as moved:
        return partial(job_move, job, moved.kind)
    except Exception as error:
        if outage := outage_behind(error):
            logger.warning("%s waits. %s", job, outage, exc_info=not job.outages)
            reconnect()
            return partial(job_wait_out, job, outage)
        if isinstance(error, RefusedError):
            return partial(job_finish, job, JobState.FAILED, message=str(error))
        logger.exception("%s failed.", job)
        why = f"An unexpected {type(error).__name__} stopped it; the log has the details."
        return partial(job_release, job, why=why)
    return partial(job_finish, job, JobState.DONE, message=result.pop("message", ""), result=result)


def job_run(job_id: int, watcher: Watcher | None = None, *, patient: bool = False) -> bool:
    """Run the job if it can be claimed, and say whether it could. A `patient` caller waits out any outage."""
    job = job_claim(job_id)
    if job is None:
        return False
    until_recorded = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, db.Error) and bool(outage_behind(error))),
        wait=wait_exponential(0.2, max=5),
        stop=stop_never if patient else stop_after_delay(COMMAND_PATIENCE_SECONDS),
        before_sleep=lambda _: reconnect(),
        reraise=True,
    )
    with heartbeat(job):
        until_recorded(_attempt(job, watcher))
    return True


def job_run_next(due: QuerySet[Job], *, patient: bool = False) -> bool:
    """Try the first of these jobs. False means that there is nothing to do for now."""
    job = due.only("kind", "attempts").first()
    if job is None or not may_start_here(job):
        return False
    job_run(job.pk, patient=patient)
    return True


def job_run_here(job: Job, watcher: Watcher | None = None) -> Job:
    """See a job through in this process or, if a worker got to it first, wait for that."""
    outages = job.outages
    while not job.finished:
        if not job_run(job.pk, watcher):
            time.sleep(0.2)
            jobs_recover()
        try:
            job.refresh_from_db()
        except Job.DoesNotExist:
            raise RefusedError("What it was working on has been deleted.") from None
        if job.state == JobState.QUEUED and job.outages > outages:
            raise RefusedError(job.message)
    return job
