import uuid
from typing import Literal, cast

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from lexiscan.clauses.titles import topic_title
from lexiscan.fields.schema import DEFAULT_FIELDS, OWN_TYPES, Field, FieldType

DEFAULT_TITLES = {
    "EDATE": "Effective date",
    "TDATE": "End date",
    "JUR": "Jurisdiction",
}


class Kind(models.TextChoices):
    """Entities are marked inside a sentence; a topic is a judgement on the whole of it."""

    ENTITY = "entity"
    TOPIC = "topic"


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class LivingProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(deleted=False)


class Project(models.Model):
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    guidelines = models.TextField(blank=True, max_length=20_000, help_text="Shown to annotators as they label.")
    date_order = models.CharField(
        max_length=3,
        blank=True,
        choices=[("", "Decide from each contract"), ("dmy", "Day first"), ("mdy", "Month first")],
        help_text="How to read a date such as 04/09/2021.",
    )
    double_percent = models.PositiveSmallIntegerField(
        "sentences labelled twice (%)",
        default=20,
        validators=[MaxValueValidator(100)],
        help_text="These go to two people, with no suggestions, to measure how well they agree.",
    )
    agreement_threshold = models.FloatField(
        "lowest acceptable agreement",
        default=0.8,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="You are warned when Cohen's kappa for a label or a pair of people falls below this.",
    )
    audit_percent = models.PositiveSmallIntegerField(
        "sentences for the test set (%)",
        default=10,
        validators=[MaxValueValidator(100)],
        help_text="These are drawn at random from contracts that no model learns from, to measure the models.",
    )
    retrain_after = models.PositiveIntegerField(
        "new labels between trainings",
        default=50,
        validators=[MaxValueValidator(1_000_000)],
        help_text="0 turns this off.",
    )
    retrain_hours = models.PositiveSmallIntegerField(
        "hours between scheduled trainings",
        default=0,
        validators=[MaxValueValidator(10_000)],
        help_text="Trains at this interval if any label has changed. 0 turns this off.",
    )
    batch_size = models.PositiveSmallIntegerField(
        "sentences in a batch", default=100, validators=[MinValueValidator(1), MaxValueValidator(2000)]
    )
    use_starter = models.BooleanField(
        "begin from the starter model", default=True, help_text="Otherwise models learn from your labels alone."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    deleted = models.BooleanField(default=False, editable=False)
    """Set while its rows are being removed."""
    reading_paused = models.BooleanField(default=False, editable=False)
    label_counter = models.PositiveIntegerField(default=0, editable=False)
    """Rises with every stored answer, so that others can poll for news."""
    double_credit = models.PositiveSmallIntegerField(default=0, editable=False)
    """Gains `double_percent` with each task; every full hundred buys a second opinion."""
    audit_credit = models.PositiveSmallIntegerField(default=0, editable=False)
    studio_id = models.PositiveIntegerField(null=True, editable=False)
    studio_cursor = models.DateTimeField(null=True, editable=False)
    """When the last pull began, by Label Studio's clock."""
    studio_checked_at = models.DateTimeField(null=True, blank=True, editable=False)
    """When every task was last compared with its copy."""

    with_deleted = models.Manager["Project"]()
    objects = LivingProjects()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    @property
    def chosen_date_order(self) -> Literal["dmy", "mdy"] | None:
        return cast(Literal["dmy", "mdy"] | None, self.date_order or None)

    def entity_labels(self) -> list["Label"]:
        return [label for label in self.labels.all() if label.kind == Kind.ENTITY and not label.retired]

    def label_names(self) -> list[str]:
        return [label.name for label in self.entity_labels()]


class LabelQuerySet(models.QuerySet["Label"]):
    def topics(self) -> "LabelQuerySet":
        """The topics that are in use."""
        return self.filter(kind=Kind.TOPIC, retired=False)


class Label(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    name = models.CharField(max_length=60)
    definition = models.TextField(blank=True, max_length=2000)
    retired = models.BooleanField(default=False)
    type = models.CharField(max_length=10, choices=[(name, name) for name in OWN_TYPES], default="text")
    single = models.BooleanField(default=False)
    choices = models.JSONField(default=list, blank=True)
    """These three describe a project's own field. The default labels' are fixed: `field` has them."""

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "kind", "name"], name="one_label_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        if self.kind == Kind.TOPIC:
            return topic_title(self.name)
        return DEFAULT_TITLES.get(self.name) or self.name.replace("_", " ").capitalize()

    @property
    def field(self) -> Field:
        """The field of a record that this label fills."""
        own = Field(self.name, cast(FieldType, self.type), self.single, self.definition, tuple(self.choices))
        return DEFAULT_FIELDS.get(self.name, own)

    @property
    def is_own(self) -> bool:
        return self.name not in DEFAULT_FIELDS

    @property
    def type_in_words(self) -> str:
        field = self.field
        answers = f" ({', '.join(field.answers)})" if field.type == "choice" else ""
        return f"{field.type}{answers}, {'one value' if field.single else 'many values'}"


class LabelSet(models.Model):
    """The labels that an annotation looked for. It says nothing about any other."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_sets")
    names = models.JSONField()

    def __str__(self) -> str:
        return ", ".join(self.names)


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class TopicDetails(models.Model):
    """What a topic has beyond a label's name and definition."""

    topic = models.OneToOneField(Label, models.CASCADE, related_name="details")
    examples = models.JSONField(default=list)
    recall = models.FloatField(default=0.9)
    """The share of its relevant sentences that the cut-off aims to pass."""
    cutoff = models.FloatField(null=True)
    """Set from the recall audit, in place of the model's own. It holds only while `cutoff_model` finds the topic."""
    cutoff_model = models.CharField(max_length=120, blank=True)
    focus = models.BooleanField(default=False)
    """While any topic has this, annotators are asked about those alone."""

    def __str__(self) -> str:
        return self.topic.name
