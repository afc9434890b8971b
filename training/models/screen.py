from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotation.accounts.encryption import SecretField
from annotation.models import DocumentText, Label, Project


class LanguageModel(models.Model):
    """Where a project's screen sends passages. A project without one sends nothing."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="language_model")
    url = models.CharField("address", max_length=400, help_text="Such as http://localhost:11434/v1")
    name = models.CharField("model", max_length=100, help_text="Its name at that address.")
    key = SecretField(blank=True)
    budget = models.PositiveBigIntegerField(
        "budget in tokens",
        default=1_000_000,
        validators=[MaxValueValidator(10**12)],
        help_text="For all runs together. A passage takes about 1,200 for each topic.",
    )
    spent = models.PositiveBigIntegerField(default=0, editable=False)
    timeout = models.PositiveSmallIntegerField(
        "seconds to wait for a reply", default=120, validators=[MinValueValidator(1), MaxValueValidator(900)]
    )
    at_once = models.PositiveSmallIntegerField(
        "requests at once", default=4, validators=[MinValueValidator(1), MaxValueValidator(32)]
    )

    def __str__(self) -> str:
        return self.name


class ScreenMode(models.TextChoices):
    OFF = "off", "Off"
    AHEAD = "ahead", "Ahead of the model"
    ALONE = "alone", "Alone"


class TopicScreen(models.Model):
    topic = models.OneToOneField(Label, models.CASCADE, related_name="screen")
    mode = models.CharField(max_length=5, choices=ScreenMode, default=ScreenMode.OFF)
    changes = models.PositiveIntegerField(default=0)
    """Rises when the mode or any verdict changes, so that recall is measured again."""

    def __str__(self) -> str:
        return self.mode


class ScreenVerdict(models.TextChoices):
    RELEVANT = "relevant"
    IRRELEVANT = "irrelevant"
    UNKNOWN = "unknown"


class ScreenedPassage(models.Model):
    """A language model's answer about a run of sentences. These rows are also the cache, and go with the contract."""

    text = models.ForeignKey(DocumentText, models.CASCADE, related_name="screened", db_index=False)
    topic = models.ForeignKey(Label, models.CASCADE, related_name="screened", db_index=False)
    first = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    """Of the model, the topic's wording and the passage."""
    verdict = models.CharField(max_length=10, choices=ScreenVerdict)
    named = models.JSONField(default=list)
    """The relevant sentences, counted from `first`. Empty if the reply named none."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "topic", "first"], name="one_verdict_a_passage")]
        indexes = [models.Index(fields=["topic", "digest"]), models.Index(fields=["topic", "verdict"])]

    def __str__(self) -> str:
        return f"screened passage {self.pk}"
