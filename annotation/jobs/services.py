"""A job's changes of state. Each is one conditional update, so two processes can never both make it."""

import logging
import os
import socket
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

import psutil
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.jobs.registry import JOB_KINDS, Queue
from annotation.models import Job, JobState, Project

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
STALE_AFTER = timedelta(seconds=90)
RESEND_AFTER = timedelta(seconds=30)
RESEND_AT_MOST = 20
BACK_OFF = timedelta(minutes=10)
KEEP_FINISHED_FOR = timedelta(days=30)
ACTIVE = (JobState.QUEUED, JobState.RUNNING)


def job_enqueue(
    project: Project, kind: str, *, subject: str = "", options: dict[str, Any] | None = None, send: bool = True
) -> Job:
    """Queue a job, or return the one that already waits to do the same. With `send` off, the caller runs it."""
    job, created = Job.objects.get_or_create(
        project=project,
        kind=kind,
        subject=subject,
        state=JobState.QUEUED,
        defaults={"options": options or {}, "sent_at": timezone.now()},
    )
    if created and send:
        transaction.on_commit(lambda: jobs_send([job]))
    return job


def job_enqueue_unasked(project: Project, kind: str, **details: Any) -> None:
    """For the scheduler: it adds nothing while such a job is under way, or soon after one failed or was cancelled."""
    last = project.jobs.filter(kind=kind).first()
    if (
        last is None
        or last.state == JobState.DONE
        or (last.finished_at and last.finished_at < timezone.now() - BACK_OFF)
    ):
        job_enqueue(project, kind, **details)


def jobs_send(jobs: Iterable[Job]) -> None:
    from lexiscan.site.celery import app

    for job in jobs:
        Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())
        try:
            app.send_task("run_job", args=[job.pk], queue=JOB_KINDS[job.kind].queue.value)
        except Exception:
            logger.exception("The broker refused %s. The sweep will send it again.", job)
            return


def job_claim(job_id: int) -> Job | None:
    now = timezone.now()
    try:
        with transaction.atomic():
            claimed = (
                runnable_jobs()
                .filter(pk=job_id)
                .update(
                    state=JobState.RUNNING,
                    claim=uuid.uuid4(),
                    attempts=F("attempts") + 1,
                    host=socket.gethostname(),
                    pid=os.getpid(),
                    started_at=now,
                    heartbeat_at=now,
                    seconds_left=None,
                )
            )
            return Job.objects.select_related("project").get(pk=job_id) if claimed else None
    except IntegrityError:  # another job is at work on the same subject, and sends this one when it ends
        return None


def runnable_jobs() -> QuerySet[Job]:
    reading = [kind.name for kind in JOB_KINDS.values() if kind.queue in (Queue.READ, Queue.SCAN)]
    paused = Project.objects.filter(reading_paused=True)
    return Job.objects.filter(state=JobState.QUEUED).exclude(kind__in=reading, project__in=paused)


def while_held(job: Job) -> QuerySet[Job]:
    """The job's row, as long as nobody has cancelled it or taken it over."""
    return Job.objects.filter(pk=job.pk, state=JobState.RUNNING, claim=job.claim)


def _waiting_twin(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(project_id=job.project_id, kind=job.kind, subject=job.subject, state=JobState.QUEUED)


def job_finish(job: Job, state: JobState, *, message: str = "", result: dict[str, Any] | None = None) -> None:
    with transaction.atomic():
        progress = 1 if state == JobState.DONE else F("progress")
        ended = while_held(job).update(
            state=state,
            seconds_left=None,
            message=message,
            result=result or {},
            progress=progress,
            finished_at=timezone.now(),
        )
        if ended and state == JobState.FAILED:
            _give_up(job, message)
    jobs_send(_waiting_twin(job))


def _give_up(job: Job, message: str) -> None:
    if on_failure := JOB_KINDS[job.kind].on_failure:
        job.message = message
        import_string(on_failure)(job)


def job_release(job: Job, *, why: str, blame: bool = True) -> None:
    """Put an interrupted job back in the queue. One that keeps failing by its own fault is given up."""
    if blame and job.attempts >= MAX_ATTEMPTS:
        job_finish(job, JobState.FAILED, message=f"{why} It was tried {job.attempts} times.")
        return
    with transaction.atomic():
        if _waiting_twin(job).exists():
            while_held(job).update(
                state=JobState.CANCELLED, message="A later job took over.", finished_at=timezone.now()
            )
        else:
            while_held(job).update(state=JobState.QUEUED, message=why, attempts=job.attempts - (not blame))
    jobs_send(_waiting_twin(job))


@transaction.atomic
def job_cancel(job: Job) -> None:
    """A running job notices at its next report of progress."""
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    if active.update(state=JobState.CANCELLED, message="Cancelled.", finished_at=timezone.now()):
        _give_up(job, "Cancelled.")


def _is_alive(pid: int | None) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def jobs_recover(*, blame: bool = True) -> None:
    """Take running jobs back from workers that have died."""
    silent_since = timezone.now() - STALE_AFTER
    for job in Job.objects.filter(state=JobState.RUNNING):
        died_here = job.host == socket.gethostname() and not _is_alive(job.pid)
        if died_here or (job.heartbeat_at and job.heartbeat_at < silent_since):
            job_release(job, why="The worker stopped in the middle of it.", blame=blame)


def jobs_sweep() -> None:
    """Mend what a crash leaves behind: jobs with no worker, and messages that the broker lost."""
    jobs_recover()
    overdue = timezone.now() - RESEND_AFTER
    for queue in Queue:
        kinds = [kind.name for kind in JOB_KINDS.values() if kind.queue == queue]
        # A busy queue is merely long. Sending its jobs again would only make it longer.
        if not Job.objects.filter(kind__in=kinds, state=JobState.RUNNING).exists():
            waiting = runnable_jobs().filter(Q(sent_at__lt=overdue) | Q(sent_at=None), kind__in=kinds)
            jobs_send(waiting.order_by("id")[:RESEND_AT_MOST])
    Job.objects.filter(state=JobState.DONE, finished_at__lt=timezone.now() - KEEP_FINISHED_FOR).delete()
