"""Counts how long jobs take. The counts are in the database, so every process and machine adds to the same ones."""

from bisect import bisect_left

from django.db.models import F
from django.utils import timezone

from annotation.models.jobs import Job, JobTally

# Stored rows point into this list, so it must never change.
BUCKET_SECONDS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)


def attempt_tally(job: Job, outcome: str) -> None:
    seconds = max((timezone.now() - job.started_at).total_seconds(), 0) if job.started_at else 0
    bar = {"kind": job.kind, "outcome": outcome, "bucket": bisect_left(BUCKET_SECONDS, seconds)}
    while not JobTally.objects.filter(**bar).update(count=F("count") + 1, seconds=F("seconds") + seconds):
        JobTally.objects.bulk_create([JobTally(**bar)], ignore_conflicts=True)
