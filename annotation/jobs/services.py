"""A job's changes of state. Each is one conditional update, so two processes can never both make it."""

import os
import socket
import uuid
from datetime import timedelta
from typing import Any

import psutil
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.core.events import Event, event_emit
from annotation.core.storable import storable
from annotation.job_registry import JOB_KINDS
from annotation.job_table import AnnotationJob
from annotation.jobs.polls import is_resting, projects_changed
from annotation.jobs.queues import busy_queues, job_announce, queues_wake, runnable_jobs
from annotation.jobs.tallies import attempt_tally
from annotation.models import Job, JobState, Project

MAX_ATTEMPTS = 3
REST_AFTER_FAULT = timedelta(seconds=2)
# An attempt that got this much further than those before it was interrupted, and is not stuck.
HEADWAY = 0.05
# With rests that double up to the longest, a job waits about two days for a service to come back.
MAX_OUTAGES = 3000
FIRST_OUTAGE_REST, LONGEST_OUTAGE_REST = timedelta(seconds=2), timedelta(minutes=1)
STALE_AFTER = timedelta(seconds=90)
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
        transaction.on_commit(lambda: job_announce(job), robust=True)
    return job


def job_enqueue_unasked(project: Project, kind: str, **details: Any) -> None:
    """Queue a job for the scheduler, unless one like it is under way, or has just failed or been cancelled."""
    alike = project.jobs.filter(kind=kind)
    last = (alike.filter(subject=details["subject"]) if "subject" in details else alike).first()
    if (
        last is None
        or last.state == JobState.DONE
        or (last.finished_at and not is_resting(project, last.finished_at + BACK_OFF))
    ):
        job_enqueue(project, kind, **details)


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
                    furthest=Greatest("furthest", "progress"),
                    host=socket.gethostname(),
                    pid=os.getpid(),
                    started_at=now,
                    heartbeat_at=now,
                    seconds_left=None,
                )
            )
            return Job.objects.select_related("project").get(pk=job_id) if claimed else None
    except IntegrityError:  # another job is at work on the same subject
        return None


def may_start_here(job: Job) -> bool:
    """A last attempt runs with no job of its kind beside it, so that one which brings down a whole worker, as by
    eating its memory, can never make another fail."""
    beside = Job.objects.filter(state=JobState.RUNNING, host=socket.gethostname()).order_by()
    attempts = [count for kind, count in beside.values_list("kind", "attempts") if kind == job.kind]
    return not attempts or max(job.attempts + 1, *attempts) < MAX_ATTEMPTS


def while_held(job: Job) -> QuerySet[Job]:
    """The job's row, as long as nobody has cancelled it or taken it over."""
    return Job.objects.filter(pk=job.pk, state=JobState.RUNNING, claim=job.claim)


@transaction.atomic
def job_finish(job: Job, state: JobState, *, message: str = "", result: dict[str, Any] | None = None) -> None:
    progress = 1 if state == JobState.DONE else F("progress")
    ending = {"seconds_left": None, "message": storable(message), "result": result or {}, "finished_at": timezone.now()}
    if while_held(job).update(state=state, progress=progress, **ending):
        if state == JobState.FAILED:
            _give_up(job, message)
            if job.kind != AnnotationJob.WEBHOOK:  # whose failure would be one more event for it to fail on
                event_emit(job.project_id, Event.FAILURE, job=job.pk, kind=job.kind)
        attempt_tally(job, state.value)
        transaction.on_commit(lambda: projects_changed([job.project_id]))


def _give_up(job: Job, message: str) -> None:
    if on_failure := JOB_KINDS[job.kind].on_failure:
        job.message = storable(message)
        import_string(on_failure)(job)


@transaction.atomic
def _put_back(job: Job, **changes: Any) -> bool:
    kind = changes.get("kind", job.kind)
    if Job.objects.filter(project_id=job.project_id, kind=kind, subject=job.subject, state=JobState.QUEUED).exists():
        ending = {"message": "A later job took over.", "finished_at": timezone.now()}
        return bool(while_held(job).update(state=JobState.CANCELLED, **ending))
    return bool(while_held(job).update(state=JobState.QUEUED, sent_at=None, seconds_left=None, **changes))


def job_release(job: Job, *, why: str, blame: bool = True) -> None:
    """Put an interrupted job back in the queue. One that keeps failing by its own fault is given up."""
    if not blame:
        _put_back(job, message=why, attempts=job.attempts - 1)
    elif job.attempts >= MAX_ATTEMPTS:
        job_finish(job, JobState.FAILED, message=f"{why} It was tried {job.attempts} times.")
    elif _put_back(job, message=why, not_before=timezone.now() + REST_AFTER_FAULT * job.attempts**2):
        attempt_tally(job, "retried")


def job_wait_out(job: Job, outage: str) -> None:
    """Put a job back until a service answers again."""
    if job.outages >= MAX_OUTAGES:
        job_finish(job, JobState.FAILED, message=f"{outage} LexiScan gave up waiting.")
        return
    rest = min(FIRST_OUTAGE_REST * 2 ** min(job.outages, 10), LONGEST_OUTAGE_REST)
    message = f"{outage} The work goes on when that is mended."
    _put_back(
        job, message=message, attempts=job.attempts - 1, outages=job.outages + 1, not_before=timezone.now() + rest
    )


def job_move(job: Job, kind: str) -> None:
    """Hand a job to the workers of another kind. It keeps its id, which callers may be watching."""
    if _put_back(job, kind=kind, attempts=0):
        job.kind = kind
        job_announce(job)


@transaction.atomic
def job_cancel(job: Job) -> None:
    """A running job notices at its next report of progress."""
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    if active.update(state=JobState.CANCELLED, message="Cancelled.", finished_at=timezone.now()):
        _give_up(job, "Cancelled.")


def is_alive(pid: int | None) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def jobs_recover(*, blame: bool = True, trust_silence: bool = True) -> None:
    """Take running jobs back from workers that have died. Just after an outage, silence is no sign of that."""
    silent_since = timezone.now() - STALE_AFTER
    for job in Job.objects.filter(state=JobState.RUNNING):
        died_here = job.host == socket.gethostname() and not is_alive(job.pid)
        if died_here or (trust_silence and job.heartbeat_at and job.heartbeat_at < silent_since):
            stuck = job.progress < job.furthest + HEADWAY
            job_release(job, why="The worker stopped in the middle of it.", blame=blame and stuck)


def jobs_sweep(*, trust_silence: bool = True) -> None:
    """Mend what a crash leaves behind: jobs with no worker, and messages that the broker lost."""
    if busy_queues():
        jobs_recover(trust_silence=trust_silence)
        queues_wake()


def jobs_prune() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED_FOR).exclude(state=JobState.FAILED).delete()
