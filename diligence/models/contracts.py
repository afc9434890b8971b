from django.conf import settings
from django.db import models

from annotation.models import Document


class Contract(models.Model):
    """Where a document's review stands, and as much of its verified record as lists show and filter by."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="contract")
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    assigned_at = models.DateTimeField(null=True)
    signed_off_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    signed_off_at = models.DateTimeField(null=True)
    revision = models.PositiveIntegerField(default=0)
    changed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Who made the last revision. Null if a model did."""

    extraction = models.CharField(max_length=250, blank=True)
    """The model and the settings that made the record. With others than today's it is out of date."""
    needs_review = models.BooleanField(default=False)
    reasons = models.JSONField(default=list)
    """Why it needs a check."""
    certainty = models.FloatField(null=True)
    informativeness = models.FloatField(default=0)
    """How much its review should teach the field rankers."""
    party_words = models.TextField(blank=True)
    jurisdiction = models.TextField(blank=True)
    jurisdiction_code = models.CharField(max_length=20, blank=True)
    starts = models.DateField(null=True)
    ends = models.DateField(null=True)
    last_day = models.DateField(null=True)
    """Null if it renews itself, or has no end date."""
    total = models.FloatField(null=True)
    warnings = models.TextField(blank=True)
    """Their codes, each between spaces."""
    summary = models.JSONField(default=dict)
    terms = models.JSONField(default=dict)
    """What deadlines and amendments need of the verified record."""

    def __str__(self) -> str:
        return f"contract {self.pk}"

    @property
    def warning_codes(self) -> list[str]:
        return self.warnings.split()


class ContractAmount(models.Model):
    contract = models.ForeignKey(Contract, models.CASCADE, related_name="amounts")
    value = models.FloatField()
    """For filtering only. The record has the exact amount."""
    currency = models.CharField(max_length=3, blank=True)
    purpose = models.TextField(blank=True)
    per = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"amount {self.pk}"


class ContractValue(models.Model):
    """One value of a verified record that has no column in Contract, to filter and sort by."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="indexed_values", db_index=False)
    field = models.CharField(max_length=60)
    text = models.TextField(blank=True)
    """Without case."""
    words = models.TextField(blank=True)
    """The spellings of a name or a text."""
    number = models.FloatField(null=True)
    """A figure, a date's ordinal or a duration's days."""
    currency = models.CharField(max_length=3, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["contract", "field"], name="values_of_a_contract"),
            models.Index(fields=["field", "number"], name="values_of_a_field"),
        ]

    def __str__(self) -> str:
        return f"value {self.pk}"


class VerdictKind(models.TextChoices):
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    ADDED = "added"
    REMOVED = "removed"


class Verdict(models.Model):
    """A reviewer's word on one value. A later one, or an undo, clears `current` and erases nothing."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="verdicts")
    field = models.CharField(max_length=60)
    kind = models.CharField(max_length=10, choices=VerdictKind)
    key = models.TextField(blank=True)
    """Which of a list's values it is about. Empty for a field with one value."""
    replaces = models.JSONField(default=list)
    """The keys of the values that it was corrected from, which no model may bring back."""
    value = models.JSONField()
    """As in a record, without confidence and mentions. For a removal, what was removed."""
    evidence = models.JSONField(default=list)
    """Its mentions, as a record's entities."""
    certain = models.JSONField(default=list)
    """The `[start, end]` of those that are sure enough to learn from."""
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    current = models.BooleanField(default=True)
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaced")
    """Undoing that verdict makes this one current again."""
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"verdict {self.pk}"
