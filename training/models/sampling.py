from django.db import models

from annotation.models import Kind, Label, Project
from models.sampling.query import DEFAULT, STRATEGY_TITLES
from training.models.registry import ModelVersion


class SamplingPlan(models.Model):
    """A project without one uses the default strategy."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="sampling_plan")
    strategy = models.CharField(max_length=30, choices=STRATEGY_TITLES, default=DEFAULT)
    focus = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    """The one label that sentences are chosen for, if any."""

    def __str__(self) -> str:
        return self.strategy


class SamplingRound(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="rounds")
    chosen_by = models.CharField(max_length=120)
    documents_read = models.PositiveIntegerField()
    queued = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"round {self.pk}"
