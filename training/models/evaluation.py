from django.db import models

from annotation.models import DocumentText, Kind, Project, Sentence


class EvaluationExposure(models.Model):
    """For each sentence of an test document, how much chance it has had of being drawn."""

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
    """For topics, what clause models gave the sentence, by the model's name and the topic's id."""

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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_evaluation_a_kind")]

    def __str__(self) -> str:
        return f"{self.sentences} test sentences"
