from django.db import models

from annotation.models.documents import Sentence
from annotation.models.projects import Kind, Project


class Concern(models.TextChoices):
    DISPUTE = "dispute", "People disagree"
    SET_ASIDE = "set_aside", "An answer was set aside"
    LABEL_ERROR = "doubt", "Suspected label error"


class Case(models.Model):
    """A sentence that waits for a reviewer. The row goes once it is decided, or its cause is gone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="cases")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="cases", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    concern = models.CharField(max_length=10, choices=Concern)
    rank = models.PositiveIntegerField(default=0)
    """0 for what keeps an answer out of training. Suspected errors follow, the strongest first."""
    suggestion = models.JSONField(null=True)
    """For a suspected error, the spans that a model expected, counted from the start of the sentence."""

    class Meta:
        ordering = ["rank", "sentence_id", "kind"]
        constraints = [models.UniqueConstraint(fields=["sentence", "kind"], name="one_case_a_kind")]
        indexes = [models.Index(fields=["project", "rank", "sentence"])]

    def __str__(self) -> str:
        return f"case {self.pk}"
