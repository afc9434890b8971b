from django.db import models

from annotation.jobs.registry import JOB_KINDS
from annotation.models.projects import Project


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(models.Model):
    """The truth about a piece of background work. The broker only carries its id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    subject = models.CharField(max_length=100, blank=True)
    """What it works on, such as a document's id. Jobs on one subject run one at a time."""
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)
    """Changes with every start, so that a worker which was given up on cannot finish the job."""
    host = models.CharField(max_length=255, blank=True)
    pid = models.PositiveIntegerField(null=True)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    message = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "subject", "state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_job_waits_and_one_runs",
            )
        ]
        indexes = [models.Index(fields=["state", "kind"]), models.Index(fields=["project", "kind", "subject"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def title(self) -> str:
        return JOB_KINDS[self.kind].title

    @property
    def finished(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)
