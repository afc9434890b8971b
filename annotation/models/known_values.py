from django.db import models

from annotation.models.documents import Document


class ValueSource(models.TextChoices):
    """Each counts before the one above it."""

    MODEL = "model"
    REGISTER = "register"
    REVIEW = "review"


class KnownValue(models.Model):
    """What a register, the reviewers or a language model say of one field in one contract. Rankers learn from it."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="known_values")
    label = models.CharField(max_length=60)
    source = models.CharField(max_length=10, choices=ValueSource, default=ValueSource.REGISTER)
    right = models.JSONField(default=list)
    wrong = models.JSONField(default=list)
    """Both hold values as text, an amount with its currency in front."""
    complete = models.BooleanField(default=True)
    """Every other value is wrong. With no right values, the contract has none."""
    quotes = models.JSONField(default=list)
    """For a language model's values, the `[start, end]` of the words that each rests on."""
    first_guess = models.JSONField(null=True)
    """The values that the record gave when a reviewer first judged the field."""
    guessed_right = models.BooleanField(null=True)
    """Null until the review shows whether the first guess was right."""
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "label", "source"], name="one_known_value")]

    def __str__(self) -> str:
        return f"known value {self.pk}"
