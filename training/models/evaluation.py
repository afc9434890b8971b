from django.db import models

from annotation.models import DocumentText, Job, Kind, Project, Sentence
from training.models.registry import ModelVersion


class EvaluationExposure(models.Model):
    """For each sentence of a test document, how much chance it has had of being drawn."""

    text = models.ForeignKey(DocumentText, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    values = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "kind"], name="one_exposure_a_kind")]

    def __str__(self) -> str:
        return f"exposure {self.pk}"


class EvaluationDraw(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluation_draws")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    stratum = models.CharField(max_length=60)
    probability = models.FloatField()
    scores = models.JSONField(default=dict)
    """What models made of the sentence: spans by the model's name or, for topics, scores by that and a topic's id."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "kind"], name="one_draw_a_kind")]

    def __str__(self) -> str:
        return f"draw {self.pk}"


class EvaluationStatus(models.Model):
    """The test set on which a project's models of one kind were last scored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENTITY)
    last_answer = models.PositiveBigIntegerField()
    sentences = models.PositiveIntegerField()
    entities = models.PositiveIntegerField()
    families = models.PositiveIntegerField()
    starter_quality = models.JSONField(default=dict)
    quality_in_use = models.JSONField(default=dict)
    """For entities, that of the combination in use."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_evaluation_a_kind")]

    def __str__(self) -> str:
        return f"{self.sentences} test sentences"


class OutOfFoldError(models.Model):
    """A mark that a version's folds missed, or made wrongly. It holds no text, and goes with its sentence."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="errors")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    label = models.CharField(max_length=60)
    expected = models.JSONField()
    found = models.JSONField()
    """Both are lists of start and end, counted from the start of the sentence."""

    class Meta:
        ordering = ["label", "id"]

    def __str__(self) -> str:
        return f"error {self.pk}"

    @property
    def expected_words(self) -> list[str]:
        return [self.sentence.content[start:end] for start, end in self.expected]

    @property
    def found_words(self) -> list[str]:
        return [self.sentence.content[start:end] for start, end in self.found]


class FileEvaluation(models.Model):
    """A model's scores against an uploaded register or file of labelled texts. Deleting any contract deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="file_evaluations")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    """Null for the model in use."""
    name = models.TextField()
    digest = models.CharField(max_length=64)
    content = models.BinaryField()
    """The file, until it is scored."""
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
