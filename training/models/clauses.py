from functools import lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models

from annotation.models import Annotation, Document, DocumentText, Label, Project
from lexiscan.clauses.lists import with_lead_in
from training.models.registry import ModelVersion

if TYPE_CHECKING:
    from lexiscan.clauses.provision_learning import TaughtProvisions

LONGEST_ANSWER = 200
ANSWERS_LEARNT = 300
NOTHING_SAID = "-"
"""Stands where a reviewer has cleared what the patterns made of a passage."""


class FirstVersion(models.Model):
    """The first version trained on a topic's present wording. It serves until another is promoted for it."""

    topic = models.OneToOneField(Label, models.CASCADE, related_name="first_version")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="first_for")

    def __str__(self) -> str:
        return f"first version {self.pk}"


class SearchSettings(models.Model):
    """The topics, models and cut-offs by which contracts are searched. A project's last ones are in force."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="search_settings")
    topics = models.ManyToManyField(Label, related_name="+")
    columns = models.JSONField()
    """For each column of a search's scores: `[topic id, model name, recall target, adopted cut-off or null]`."""
    cutoffs = models.JSONField()
    """The cut-off that follows for each column."""
    last_answer = models.PositiveBigIntegerField()
    """The stored clauses take people's answers into account up to this one."""

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"search settings {self.pk}"


class ClauseSearch(models.Model):
    """A contract has been searched for the topics of its settings."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="clause_search")
    text = models.ForeignKey(DocumentText, models.CASCADE, related_name="+")
    search_settings = models.ForeignKey(SearchSettings, models.CASCADE, related_name="searches")
    foreign_language = models.CharField(max_length=8, blank=True)
    """The contract's language, if the clause models have not learnt it."""

    def __str__(self) -> str:
        return f"search {self.pk}"


class SearchScores(models.Model):
    """Apart from the search, so that counting searches reads none of it."""

    search = models.OneToOneField(ClauseSearch, models.CASCADE, primary_key=True, related_name="scores")
    logits = models.BinaryField()
    """Sentences by topics, in half precision."""

    def __str__(self) -> str:
        return f"scores {self.pk}"


class Decision(models.TextChoices):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ADDED = "added"
    DISMISSED = "dismissed", "Rejected unread"


CONFIRMING = (Decision.ACCEPTED, Decision.ADDED)
REJECTING = (Decision.REJECTED, Decision.DISMISSED)


class StoredClause(models.Model):
    """A passage on a topic. A new search replaces all but those that a reviewer has decided."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="clauses", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="clauses", db_index=False)
    topic = models.ForeignKey(Label, models.CASCADE, related_name="clauses", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    page = models.PositiveIntegerField()
    score = models.FloatField(null=True)
    """Null for a passage that a reviewer added."""
    found = models.BooleanField()
    """Whether the model put it over the cut-off."""
    relevant = models.BooleanField()
    """Whether it stands: a person's decision or, without one, `found`."""
    probability = models.FloatField(null=True)
    """The model's, that the contract has the topic if this is its best passage."""
    likely = models.BooleanField(default=False)
    """Whether it counts as found: a person confirmed it, or it is relevant and probable."""
    corrected_says = models.CharField(max_length=LONGEST_ANSWER, blank=True)
    model = models.CharField(max_length=120, blank=True)
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """The reviewer. A decision without one follows from annotators' answers."""
    decided_at = models.DateTimeField(null=True)
    answers = models.ManyToManyField(Annotation, related_name="+")
    """By which a reviewer's decision teaches the models."""
    text = models.TextField()
    lead_in = models.TextField(blank=True, db_default="")
    """The words that introduce the list of which it is an item."""

    class Meta:
        ordering = ["document_id", "start", "topic_id"]
        indexes = [
            models.Index(fields=["document", "topic", "relevant"]),
            models.Index(fields=["topic", "relevant", "document"]),
            models.Index(fields=["project", "relevant", "document", "start", "topic"]),
            models.Index(fields=["topic", "decision", "-probability"]),
            models.Index(fields=["topic", "document", "decision", "likely", "relevant", "probability"]),
        ]

    def __str__(self) -> str:
        return f"clause {self.pk}"

    @property
    def wording(self) -> str:
        return with_lead_in(self.lead_in, self.text)

    @property
    def says(self) -> str:
        """What the passage provides, in a few words: a reviewer's, or else those that reviewers have taught."""
        if self.corrected_says:
            return "" if self.corrected_says == NOTHING_SAID else self.corrected_says
        return passage_says(self.topic, self.wording)


def passage_says(topic: Label, text: str) -> str:
    """Sum a passage up as the project's reviewers would. Their answers are fetched once for each `topic` object."""
    from lexiscan.clauses.provisions import FIELDS, what_it_says

    if topic.name not in FIELDS:
        return ""
    if "_provisions" not in vars(topic):
        answered = topic.clauses.filter(decision__in=CONFIRMING).exclude(corrected_says="").order_by("-decided_at")
        latest = answered.values_list("lead_in", "text", "corrected_says")[:ANSWERS_LEARNT]
        answers = [(with_lead_in(*passage), "" if said == NOTHING_SAID else said) for *passage, said in latest]
        corrected = any(said != (what_it_says(topic.name, passage) or "") for passage, said in answers)
        vars(topic)["_provisions"] = _taught(topic.name, tuple(reversed(answers))) if corrected else None
    taught = vars(topic)["_provisions"]
    return taught.says(text) if taught else what_it_says(topic.name, text) or ""


@lru_cache(maxsize=12)
def _taught(topic: str, answers: tuple[tuple[str, str], ...]) -> "TaughtProvisions":
    from lexiscan.clauses.provision_learning import TaughtProvisions  # SciPy would slow the site's start.

    return TaughtProvisions(topic, answers)
