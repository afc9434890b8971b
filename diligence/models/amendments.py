from django.conf import settings
from django.db import models

from annotation.models import Document


class MasterLink(models.Model):
    """A reviewer's word on which agreement a contract belongs to. Without one, the link is found from the records."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="master_link")
    master = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    """Null if the contract stands alone."""
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"master link {self.pk}"
