"""Runs one job, the same way in a worker and in a command."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import DatabaseError, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.errors import RefusedError
from annotation.jobs.registry import JOB_KINDS
from annotation.jobs.services import job_claim, job_finish, job_release, jobs_recover, while_held
from annotation.models import Job, JobState

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 10
REPORT_SECONDS = 1.0
PACE_REPORTS = 240

Watcher = Callable[[float, str], None]


class JobWithdrawnError(Exception):
    """The job was cancelled, or given to another worker."""


class JobPausedError(Exception):
    """The job should go back to the queue, through no fault of its own."""


@dataclass
class Run:
    """What a job's handler is given."""

    job: Job
    watcher: Watcher | None = None
    reports: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=PACE_REPORTS))

    def report(self, progress: float, message: str = "") -> None:
        now = time.monotonic()
        if self.reports and now - self.reports[-1][0] < REPORT_SECONDS:
            return
        self.reports.append((now, progress))
        news = {"progress": progress, "message": message, "seconds_left": self.seconds_left()}
        if not while_held(self.job).update(heartbeat_at=timezone.now(), **news):
            raise JobWithdrawnError
        if self.watcher:
            self.watcher(progress, message)

    def seconds_left(self) -> float | None:
        """From the recent pace, so that neither start-up nor the leap to a checkpoint distorts it."""
        recent = list(self.reports)[len(self.reports) // 2 :]
        (then, done_then), (now, done) = recent[0], recent[-1]
        return (1 - done) * (now - then) / (done - done_then) if done > done_then and len(recent) > 2 else None

    def confirm(self) -> None:
        """Call inside the transaction that stores the result, so that only the job's holder stores one."""
        if not while_held(self.job).update(heartbeat_at=timezone.now()):
            raise JobWithdrawnError


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            try:
                while_held(job).update(heartbeat_at=timezone.now())
            except DatabaseError:
                logger.warning("%s missed a heartbeat.", job)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def job_run(job_id: int, watcher: Watcher | None = None) -> bool:
    """Run the job if it can be claimed, and say whether it could."""
    job = job_claim(job_id)
    if job is None:
        return False
    try:
        with heartbeat(job):
            result = import_string(JOB_KINDS[job.kind].handler)(Run(job, watcher))
    except JobWithdrawnError:
        pass
    except JobPausedError:
        job_release(job, why="Paused.", blame=False)
    except RefusedError as error:
        job_finish(job, JobState.FAILED, message=str(error))
    except Exception as error:
        logger.exception("%s failed.", job)
        job_release(job, why=f"An unexpected {type(error).__name__} stopped it; the log has the details.")
    else:
        job_finish(job, JobState.DONE, message=result.pop("message", ""), result=result)
    return True


def job_run_here(job: Job, watcher: Watcher | None = None) -> Job:
    """See a job through in this process or, if a worker got to it first, wait for that."""
    while not job.finished:
        if not job_run(job.pk, watcher):
            time.sleep(0.2)
            jobs_recover()
        job.refresh_from_db()
    return job
