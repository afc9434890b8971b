from django.db import models

from annotation.models import DocumentText, Project, Sentence


class AuditExposure(models.Model):
    """For each sentence of an audit document, how much chance it has had of being drawn."""

    text = models.OneToOneField(DocumentText, models.CASCADE, related_name="+")
    values = models.BinaryField()

    def __str__(self) -> str:
        return f"exposure {self.pk}"


class AuditDraw(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_draws")
    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="+")
    stratum = models.CharField(max_length=60)
    probability = models.FloatField()

    def __str__(self) -> str:
        return f"draw {self.pk}"


class AuditStatus(models.Model):
    """The audit set on which the project's models were last scored."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="audit_status")
    last_answer = models.PositiveBigIntegerField()
    sentences = models.PositiveIntegerField()
    entities = models.PositiveIntegerField()
    families = models.PositiveIntegerField()
    starter_quality = models.JSONField()

    def __str__(self) -> str:
        return f"{self.sentences} audit sentences"
