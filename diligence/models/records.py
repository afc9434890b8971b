from django.db import models

from annotation.models import Document
from training.models.registry import ModelVersion


class StoredRecord(models.Model):
    """What the model found. Reviewers' verdicts are kept apart and laid over it."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="record")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="records")
    """Null for the starter."""
    format = models.PositiveSmallIntegerField(default=1)
    data = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"record {self.pk}"
