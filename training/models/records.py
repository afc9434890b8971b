from django.db import models

from annotation.models import Document
from training.models.registry import ModelVersion


class StoredRecord(models.Model):
    document = models.OneToOneField(Document, models.CASCADE, related_name="record")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="records")
    """Null for the starter."""
    recipe = models.CharField(max_length=250)
    """The model and the settings that made it. A record with another recipe than today's is out of date."""
    needs_review = models.BooleanField()
    data = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"record {self.pk}"
