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
    """With the promoted model, on the test set."""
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
    """The last one not undone names the model of its kind that is in force. With none, that is the starter."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="promotions")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, related_name="promotions")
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
        return f"promotion of {self.version}"
