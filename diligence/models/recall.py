from django.conf import settings
from django.db import models

from annotation.models import Document, DocumentText, Label, Project, Sentence


class RoundState(models.TextChoices):
    OPEN = "open"
    COUNTED = "counted"
    STOPPED = "stopped"


class RecallRound(models.Model):
    """One enlargement of a project's recall audit. It counts once all of it has been handed out."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="recall_rounds")
    state = models.CharField(max_length=10, choices=RoundState, default=RoundState.OPEN)
    size = models.PositiveIntegerField()
    least_probability = models.FloatField()
    last_answer = models.PositiveBigIntegerField()
    """What people had labelled up to here is known already in the texts that joined with this round."""
    measured = models.JSONField(default=list)
    """What the statements were last worked out from."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"recall round {self.pk}"


class RecallExposure(models.Model):
    """For each sentence of a text, how much chance it has had of being drawn."""

    text = models.OneToOneField(DocumentText, models.CASCADE, related_name="recall_exposure")
    joined = models.ForeignKey(RecallRound, models.CASCADE, related_name="+")
    values = models.BinaryField()

    def __str__(self) -> str:
        return f"recall exposure {self.pk}"


class RecallDraw(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="recall_draws")
    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="recall_draw")
    probability = models.FloatField(null=True)
    """Of being drawn by the end of the last round that counts. Null until its own round does."""
    next_probability = models.FloatField()

    def __str__(self) -> str:
        return f"recall draw {self.pk}"


class RecallStatement(models.Model):
    topic = models.OneToOneField(Label, models.CASCADE, related_name="recall_statement")
    basis = models.JSONField()
    """The model, target, adopted cut-off and screen that were measured. It says nothing about any other."""
    own_cutoff = models.FloatField()
    """The model's cut-off, from which the bound at an adopted one follows."""
    figures = models.JSONField()
    measured_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"recall statement {self.pk}"


class ContractAudit(models.Model):
    """A project's contracts in a random order, of which people read the first in full."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="contract_audit")
    size = models.PositiveIntegerField(default=0)
    """The draws before this position have been asked for."""
    earlier = models.PositiveIntegerField(default=0)
    """The size before the latest round."""

    def __str__(self) -> str:
        return f"contract audit {self.pk}"


class ContractDraw(models.Model):
    audit = models.ForeignKey(ContractAudit, models.CASCADE, related_name="draws")
    document = models.OneToOneField(Document, models.CASCADE, related_name="audit_draw")
    position = models.PositiveIntegerField()
    unlisted = models.JSONField()
    """The topics under which the report did not list it when the audit began: each id with the model's probability."""
    read = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"contract draw {self.pk}"


class FullReading(models.Model):
    """Someone read a contract from end to end for these topics, and confirmed every clause on them."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="full_reading")
    topics = models.JSONField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"full reading {self.pk}"
