from django.db import models

from annotation.models.projects import Project


class AgreementPoint(models.Model):
    """Agreement as it stood at one time. A kappa that is undefined is null."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="agreement_points")
    last_annotation = models.PositiveBigIntegerField()
    sentences = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    cohen_kappa = models.FloatField(null=True)
    marked_kappa = models.FloatField(null=True)
    """Over the tokens that either person marked, since the many unmarked ones flatter the plain figure."""
    pairs = models.JSONField(default=list)
    report = models.JSONField(default=dict)
    """Every figure with its interval and trend. Only the latest point keeps one."""
    topics = models.JSONField(default=list)
    """Agreement on each topic. Only the latest point keeps it."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"kappa {self.cohen_kappa}"
