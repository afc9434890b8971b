from django.db import models

from annotation.job_registry import JOB_KINDS
from annotation.models.projects import Project


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(models.Model):
    """A piece of background work. The broker only carries its id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    subject = models.CharField(max_length=100, blank=True)
    """What it works on, such as a document's id. Jobs on one subject run one at a time."""
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    outages = models.PositiveSmallIntegerField(default=0)
    """How often it was put back because a service was down. That uses up no attempt."""
    claim = models.UUIDField(null=True)
    """Changes with every start, so that a worker which was given up on cannot finish the job."""
    host = models.CharField(max_length=255, blank=True)
    pid = models.PositiveIntegerField(null=True)
    progress = models.FloatField(default=0)
    furthest = models.FloatField(default=0)
    """The most progress that an earlier attempt made."""
    seconds_left = models.FloatField(null=True)
    message = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)
    not_before = models.DateTimeField(null=True)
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
        indexes = [
            models.Index(fields=["state", "id"]),
            models.Index(fields=["project", "kind", "subject"]),
            models.Index(fields=["project", "kind", "id"]),
            models.Index(fields=["finished_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def title(self) -> str:
        return JOB_KINDS[self.kind].label

    @property
    def finished(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)


class Cursor(models.Model):
    """How far a kind of job got in a project, for the poll that starts the next one. It outlasts the jobs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="cursors", db_index=False)
    kind = models.CharField(max_length=20)
    position = models.JSONField()
    moved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_cursor_a_kind")]

    def __str__(self) -> str:
        return f"{self.kind} cursor {self.pk}"


class PollSchedule(models.Model):
    """When a project's polls are called next. A project without one is due."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="poll_schedule")
    due_at = models.DateTimeField()
    polled_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"polls of project {self.pk}"


class JobTally(models.Model):
    """One bar of the histogram of job times. It outlasts the jobs, so its counts only rise."""

    kind = models.CharField(max_length=20)
    outcome = models.CharField(max_length=10)
    bucket = models.PositiveSmallIntegerField()
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "outcome", "bucket"], name="one_tally_a_bucket")]

    def __str__(self) -> str:
        return f"{self.kind} {self.outcome} {self.bucket}"


class Heartbeat(models.Model):
    """The last heartbeat of a worker's process, or of the scheduler."""

    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField(default=list)
    gpu = models.BooleanField(default=False)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
