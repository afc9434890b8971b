from django.db import models

from annotation.models import Document, Job, Kind, Project


class Architecture(models.TextChoices):
    BILSTM_CRF = "bilstm-crf", "BiLSTM-CRF"
    TRANSFORMER = "transformer"
    CLAUSES = "clauses", "Clauses, quick"
    CLAUSES_STACKED = "clauses-stacked", "Clauses, stacked"
    CLAUSES_TFIDF = "clauses-tfidf", "Clauses, TF-IDF"
    CLAUSES_SENTENCE = "clauses-sentence", "Clauses, transformer on one sentence"
    CLAUSES_CONTEXT = "clauses-context", "Clauses, transformer with context"
    CLAUSES_HIERARCHICAL = "clauses-hierarchical", "Clauses, hierarchical"

    @property
    def kind(self) -> Kind:
        return Kind.TOPIC if self.startswith("clauses") else Kind.ENTITY

    @property
    def design(self) -> str:
        """A clause model's, as `train_clause_model` names it."""
        return self.partition("-")[2] or "quick"


class Snapshot(models.Model):
    """The examples that a run learns from, in a file that never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    digest = models.CharField(max_length=64)
    file = models.FileField(max_length=200, blank=True)
    """Empty once every version that learned from it is pruned."""
    labels = models.JSONField()
    examples = models.PositiveIntegerField()
    examples_by_people = models.PositiveIntegerField()
    labelling_seconds = models.FloatField()
    """The time that annotators had spent in the project by then."""
    documents = models.ManyToManyField(Document, related_name="snapshots")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_snapshot_a_digest")]

    def __str__(self) -> str:
        return self.digest[:12]


class TrainingRun(models.Model):
    """What a training job settled on when it first started, so that a second attempt does the same."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="run")
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, related_name="runs")
    architecture = models.CharField(max_length=20, choices=Architecture)
    base = models.TextField(blank=True)
    """The name of the model or checkpoint that it starts from, if any."""
    options = models.JSONField(default=dict)
    """The `preset`, `seed` and `encoder`, where it has any."""
    teacher = models.ForeignKey("ModelVersion", models.RESTRICT, null=True, related_name="+")
    """The transformer whose labels it is distilled from."""
    checkpoint = models.CharField(max_length=200, blank=True)
    """The stored file from which an interrupted run goes on."""
    trigger = models.CharField(max_length=20)
    report = models.JSONField(default=dict)
    """Settings, seed, curves and validation metrics."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"run {self.pk}"
