"""How far the reading of a project's files has come, and pausing it."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from annotation.job_table import AnnotationJob
from annotation.jobs.queues import jobs_send, runnable_jobs
from annotation.models import DocumentState, DocumentText, JobState, Project

RECENT_FILES = 20


@dataclass(frozen=True)
class ReadingProgress:
    read: int
    waiting: int
    failed: int
    scanned_pages_left: int
    seconds_left: float | None
    """At this installation's recent pace. Unknown until it has read a file of each kind that waits."""
    paused: bool


def reading_progress(project: Project) -> ReadingProgress:
    """Count the project's files by state, and estimate the time left."""
    waiting = Q(state=DocumentState.WAITING)
    counts = project.documents.aggregate(
        read=Count("pk", filter=Q(state=DocumentState.READ)),
        failed=Count("pk", filter=Q(state=DocumentState.FAILED)),
        waiting=Count("pk", filter=waiting),
        digital=Count("pk", filter=waiting & Q(pages_to_ocr=0)),
        pages=Sum("pages_to_ocr", filter=waiting, default=0),
    )
    pages_left = counts["pages"] - _pages_under_way(project) if counts["pages"] else 0
    parts = [_seconds_for(counts["digital"], scans=False), _seconds_for(pages_left, scans=True)]
    seconds = None if None in parts else sum(filter(None, parts))
    return ReadingProgress(
        counts["read"], counts["waiting"], counts["failed"], pages_left, seconds, project.reading_paused
    )


def _pages_under_way(project: Project) -> int:
    progress = {
        job.options["document"]: job.progress
        for job in project.jobs.filter(kind=AnnotationJob.READ_SCAN, state=JobState.RUNNING)
    }
    sizes = project.documents.filter(pk__in=progress, state=DocumentState.WAITING).values_list("pk", "pages_to_ocr")
    return int(sum(progress[pk] * pages for pk, pages in sizes))


def _seconds_for(amount: int, *, scans: bool) -> float | None:
    """`amount` counts pages of scans, and files otherwise."""
    if not amount:
        return 0
    digital = Q(document__pages_to_ocr=0)
    recent = DocumentText.objects.filter(~digital if scans else digital).order_by("-id")
    timings = list(recent.values_list("seconds", "document__pages_to_ocr")[:RECENT_FILES])
    if not timings:
        return None
    return amount * sum(seconds for seconds, _ in timings) / sum(pages or 1 for _, pages in timings)


def reading_pause(project: Project, *, paused: bool) -> None:
    """Pause or resume the reading of the project's files."""
    project.reading_paused = paused
    project.save(update_fields=["reading_paused"])
    if not paused:
        jobs_send(runnable_jobs().filter(project=project).only("kind"))
