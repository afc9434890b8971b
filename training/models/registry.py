from django.conf import settings
from django.db import models

from annotation.models import Kind, Project
from training.models.runs import TrainingRun


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    run = models.OneToOneField(TrainingRun, models.RESTRICT, related_name="version")
    archive = models.FileField(max_length=200, blank=True)
    """The model's folder as a ZIP. Empty once the version is pruned."""
    quality = models.JSONField(default=dict)
    """On the test set, by label."""
    comparison = models.JSONField(default=dict)
    """With the model in use, on the test set."""
    estimate = models.JSONField(default=dict)
    """Out of fold, on its own training sentences. Shaped like `quality`."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return f"{self.project.slug}-{self.number}"

    @property
    def pruned(self) -> bool:
        return not self.archive


class Promotion(models.Model):
    """Puts a version to use. Of those not undone, the last that names a label says which version answers for it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="promotions")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, related_name="promotions")
    labels = models.JSONField(null=True)
    """Null puts the whole version in the place of all that was in use, the starter too."""
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    automatic = models.BooleanField(default=False)
    evidence = models.JSONField(default=dict)
    undone = models.BooleanField(default=False)
    decided_at = models.DateTimeField(null=True)
    """When an admin made or undid it. The gate leaves the versions that existed then alone."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"promotion of {self.version}" + (f" for {', '.join(self.labels)}" if self.labels else "")


class SharedFile(models.Model):
    """A large public file that belongs to a version's folder. Rows with one checksum name the same stored file."""

    archive = models.CharField(max_length=200, db_index=True)
    """The version's, in the file store."""
    name = models.CharField(max_length=200)
    checksum = models.CharField(max_length=64, db_index=True)
    file = models.FileField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
