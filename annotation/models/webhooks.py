import uuid

from django.db import models
from django.utils import timezone

from annotation.accounts.encryption import SecretField
from annotation.models.documents import Document
from annotation.models.projects import Project


class Event(models.TextChoices):
    RECORD = "record.finished", "A record is made, or its values change"
    SIGN_OFF = "contract.signed_off", "A contract is signed off"
    PROMOTION = "model.promoted", "A model is promoted"
    FAILURE = "job.failed", "A job fails"


class DeliveryState(models.TextChoices):
    WAITING = "waiting"
    DELIVERED = "delivered"
    FAILED = "failed"


class Webhook(models.Model):
    """An address that is told of a project's events."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks", db_index=False)
    url = models.CharField(max_length=500)
    events = models.JSONField()
    secret = SecretField()
    by_site_admin = models.BooleanField()
    """Otherwise it is called only while LEXISCAN_WEBHOOK_URLS lists its address."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "url"], name="one_webhook_an_address")]

    def __str__(self) -> str:
        return f"webhook {self.pk}"


class Delivery(models.Model):
    """One event on its way to one webhook. It holds ids and never a contract's name or words."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    key = models.UUIDField(default=uuid.uuid4)
    event = models.CharField(max_length=40)
    data = models.JSONField()
    state = models.CharField(max_length=10, choices=DeliveryState, default=DeliveryState.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["webhook", "state", "due_at"])]

    def __str__(self) -> str:
        return f"delivery {self.pk}"
