from django.db import models

from annotation.models import DocumentText, Project


class TaughtField(models.Model):
    """The ranker that a project's known values gave one field. It is replaced whenever they change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="taught_fields")
    label = models.CharField(max_length=60)
    digest = models.CharField(max_length=64)
    """Of all that it was taught from."""
    ranker = models.JSONField(null=True)
    """Null where the starter's ranker did as well on the project's own values, and so stays in use."""
    contracts = models.PositiveIntegerField()
    held_out = models.JSONField()
    """The values `said`, `wanted` and `right` in cross-validation, by the ranker that is in use."""
    taught_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "label"], name="one_ranker_a_field")]

    def __str__(self) -> str:
        return self.label

    @property
    def summary(self) -> str:
        """How well the field is learnt, in a sentence."""
        right, said, wanted = (self.held_out.get(count, 0) for count in ("right", "said", "wanted"))
        how = "Learnt from" if self.ranker else "The starter stays in use, as it did no worse on"
        return (
            f"{how} {self.contracts:,} contract{'s' * (self.contracts != 1)}. Judged on those that it had not seen, "
            f"it finds {right:,} of {wanted:,} known values and gives {said - right:,} wrong."
        )


class StoredMentions(models.Model):
    """What the patterns and the tagger marked in a text, kept so that a new ranker need not run them again."""

    text = models.OneToOneField(DocumentText, models.CASCADE, primary_key=True, related_name="mentions")
    model = models.CharField(max_length=200)
    hits = models.JSONField()
    tagged = models.JSONField()
    topics = models.JSONField(default=dict)
    """The clause model's scores, once a ranker has asked for them."""

    def __str__(self) -> str:
        return f"mentions {self.pk}"
