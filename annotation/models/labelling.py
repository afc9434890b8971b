import uuid

from django.conf import settings
from django.db import models

from annotation.models.documents import Sentence
from annotation.models.projects import Kind, LabelSet, Project
from models.text.bio import spans_to_bio
from models.text.spans import Span
from models.text.tokens import tokenize


class TaskState(models.TextChoices):
    QUEUED = "queued"
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"


class Purpose(models.TextChoices):
    SAMPLED = "sampled"
    """Chosen to teach the model. A newer model may replace it until someone opens it."""
    REQUESTED = "requested"
    """Queued by hand, and handed out first."""
    TEST = "audit"  # the value that the API shows
    """Drawn at random to measure the models, and never prefilled."""
    RECALL = "recall"
    """Drawn at random to measure the recall of topics, and handed out first. Its answer is never learned from."""
    IMPORTED = "imported"
    """Came with its answer, in an import made by release 0.1."""


class Origin(models.TextChoices):
    PERSON = "person"
    ADJUDICATED = "adjudicated"
    IMPORTED = "imported"
    CORRECTED = "corrected"
    """Follows from a reviewer's correction of a record."""
    WEAK = "weak"
    MODEL = "model"


class Outcome(models.TextChoices):
    LABELLED = "labelled"
    SKIPPED = "skipped"
    DELETED = "deleted"
    SET_ASIDE = "set_aside"


class Task(models.Model):
    """One sentence for one person. A second opinion is a task of its own, so neither can see the other."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    question = models.PositiveSmallIntegerField(default=0)
    """0 for entities. A sentence can be asked about topics more than once, and those questions count from 1."""
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.SAMPLED)
    turn = models.PositiveSmallIntegerField(default=0)
    """0 for the first person who is asked the question, 1 for the next, and so on."""
    state = models.CharField(max_length=10, choices=TaskState, default=TaskState.QUEUED)
    rank = models.IntegerField(default=0)
    reason = models.TextField()
    prefill = models.JSONField(default=list)
    """Suggested spans, counted from the start of the sentence."""
    chosen_by = models.CharField(max_length=120)
    blind = models.BooleanField(default=False)
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="tasks")
    program = models.CharField(max_length=254, blank=True, default="", db_default="")
    """Set in place of `assignee` when a program took the task, to answer it as a model."""
    ahead = models.BooleanField(default=False, db_default=False)
    """Whether it only waits in the assignee's browser, behind the one on screen. It can still be taken back."""
    label_set = models.ForeignKey(LabelSet, models.RESTRICT, null=True)
    """The labels that the assignee was offered. A topic task has them from the start: they are its question."""
    opened_at = models.DateTimeField(null=True)
    postponed_at = models.DateTimeField(null=True)
    studio_id = models.PositiveIntegerField(null=True)
    studio_user = models.CharField(max_length=254, blank=True)
    """In a team's own Label Studio nobody is assigned. This is the account there that answered."""
    studio_score = models.FloatField(null=True)
    """Set once the task was sent to a team's own Label Studio, which hands out the lowest score first."""
    draft = models.JSONField(null=True)
    """Unfinished work. It is never a label."""
    studio_behind = models.BooleanField(default=False, db_default=False)
    """Whether its answer has yet to be copied to Label Studio. Until then, the copy there has no say."""
    studio_seen_at = models.DateTimeField(null=True)
    """When Label Studio made the last change that we stored; an older one that arrives late is ignored."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sentence", "question", "turn"], name="one_task_a_turn"),
            models.UniqueConstraint(fields=["sentence", "question", "assignee"], name="nobody_is_asked_twice"),
        ]
        indexes = [
            models.Index(fields=["project", "state", "kind", "-turn", "rank"]),
            models.Index(fields=["project", "assignee", "state"]),
            models.Index(fields=["project"], condition=models.Q(studio_behind=True), name="tasks_to_copy"),
        ]

    def __str__(self) -> str:
        return f"task {self.pk}"

    @property
    def question_key(self) -> tuple[int, int]:
        return self.sentence_id, self.question

    def turns(self) -> models.QuerySet["Task"]:
        """Every task that asks the same question, this one included."""
        return Task.objects.filter(sentence=self.sentence_id, question=self.question)


class Annotation(models.Model):
    """One revision of one answer. An edit or a deletion adds a row and only clears `current` on the last."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotations")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="annotations")
    task = models.ForeignKey(Task, models.RESTRICT, null=True, related_name="annotations")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="annotations")
    annotator = models.CharField(max_length=254, blank=True)
    """Who gave it, where that person has no account here: a name from an imported file or another Label Studio."""
    independent = models.BooleanField(default=True)
    """False if a colleague's work may have shaped it."""
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    origin = models.CharField(max_length=12, choices=Origin)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.LABELLED)
    label_set = models.ForeignKey(LabelSet, models.RESTRICT)
    prefilled = models.BooleanField(default=False)
    spans = models.JSONField(default=list)
    """`[start, end, label]`, counted from the start of the document's text. A topic's covers the whole sentence."""
    problem = models.CharField(max_length=200, blank=True)
    raw = models.JSONField(null=True)
    """The result as Label Studio gave it."""
    seconds = models.FloatField(null=True)
    studio_id = models.PositiveIntegerField(null=True)
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["task"], condition=models.Q(current=True), name="one_answer_a_task")
        ]
        indexes = [
            models.Index(fields=["project", "current", "origin", "outcome"]),
            models.Index(fields=["project", "kind", "id"]),
        ]

    def __str__(self) -> str:
        return f"annotation {self.pk}"

    @property
    def given_by(self) -> str:
        return self.author.username if self.author else self.annotator

    def sentence_spans(self) -> list[Span]:
        return [Span(*span).shifted(-self.sentence.start) for span in self.spans]

    def bio(self) -> list[str]:
        return spans_to_bio(tokenize(self.sentence.content), self.sentence_spans())


class Prediction(models.Model):
    """The spans that a team's own model expects in a sentence. They prefill its task, and are never a label."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True, related_name="prediction")
    spans = models.JSONField()
    """`[start, end, label]`, counted from the start of the sentence."""

    def __str__(self) -> str:
        return f"prediction {self.pk}"
