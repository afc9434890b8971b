from django.conf import settings
from django.db import models

from annotation.models import Document, DocumentText, Job, Project, Sentence
from models.sampling.situation import DEFAULT, STRATEGY_TITLES


class Architecture(models.TextChoices):
    BILSTM_CRF = "bilstm-crf", "BiLSTM-CRF"
    TRANSFORMER = "transformer"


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
    base = models.CharField(max_length=500, blank=True)
    """The name of the model or checkpoint that it starts from, if any."""
    parent = models.ForeignKey("ModelVersion", models.RESTRICT, null=True, related_name="+")
    """The distilled version that it starts from, in the starter's place."""
    teacher = models.ForeignKey("ModelVersion", models.RESTRICT, null=True, related_name="+")
    """The transformer whose labels it is distilled from."""
    trigger = models.CharField(max_length=20)
    report = models.JSONField(default=dict)
    """Settings, seed, curves and validation metrics."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"run {self.pk}"


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    run = models.OneToOneField(TrainingRun, models.RESTRICT, related_name="version")
    archive = models.FileField(max_length=200, blank=True)
    """The model's folder as a ZIP. Empty once the version is pruned."""
    quality = models.JSONField(default=dict)
    """On the audit set, by label."""
    comparison = models.JSONField(default=dict)
    """With the promoted model, on the audit set."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return f"{self.project.slug}-{self.number}"

    @property
    def pruned(self) -> bool:
        return not self.archive


class Promotion(models.Model):
    """The last one not undone names the model that makes the project's records. With none, that is the starter."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="promotions")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, related_name="promotions")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    automatic = models.BooleanField(default=False)
    evidence = models.JSONField(default=dict)
    undone = models.BooleanField(default=False)
    decided_at = models.DateTimeField(null=True)
    """When an admin made or undid it. The gate leaves the versions that existed then alone."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"promotion of {self.version}"


class SamplingPlan(models.Model):
    """A project without one uses the default strategy."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="sampling_plan")
    strategy = models.CharField(max_length=30, choices=STRATEGY_TITLES, default=DEFAULT)

    def __str__(self) -> str:
        return self.strategy


class SamplingRound(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="rounds")
    chosen_by = models.CharField(max_length=120)
    documents_read = models.PositiveIntegerField()
    queued = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"round {self.pk}"


class Watermark(models.Model):
    """The project's label counter when training last looked at its labels."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="watermark")
    label_counter = models.PositiveIntegerField()
    moved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return str(self.label_counter)


class StoredRecord(models.Model):
    document = models.OneToOneField(Document, models.CASCADE, related_name="record")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="records")
    """Null for the starter."""
    recipe = models.CharField(max_length=250)
    """The model and the settings that made it. A record with another recipe than today's is out of date."""
    needs_review = models.BooleanField()
    data = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"record {self.pk}"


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
