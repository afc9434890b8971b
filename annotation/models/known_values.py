from django.db import models

from annotation.models.documents import Document


class KnownValue(models.Model):
    """What a register, or the reviewers, say of one field in one contract. The field's ranker learns from these."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="known_values")
    label = models.CharField(max_length=60)
    reviewed = models.BooleanField(default=False)
    """From reviewers, whose word counts before a register's."""
    right = models.JSONField(default=list)
    wrong = models.JSONField(default=list)
    """Both hold values as text, an amount with its currency in front."""
    complete = models.BooleanField(default=True)
    """Every other value is wrong. With no right values, the contract has none."""
    first_guess = models.JSONField(null=True)
    """The values that the record gave when a reviewer first judged the field."""
    guessed_right = models.BooleanField(null=True)
    """Null until the review shows whether the first guess was right."""
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "label", "reviewed"], name="one_known_value")]

    def __str__(self) -> str:
        return f"known value {self.pk}"
