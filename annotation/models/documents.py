from django.db import models

from annotation.models.projects import Project
from models.tagging.interface import TaggerInput
from models.text.spans import Span


class Split(models.TextChoices):
    TRAINING = "training"
    TEST = "audit"  # the value that the API shows


class DocumentState(models.TextChoices):
    WAITING = "waiting"
    READ = "read"
    FAILED = "failed"
    IMPORTED = "imported"
    """Labelled texts that an import brought. Models learn from them, but they are no contract and have no record."""


class Family(models.Model):
    """Near-duplicate documents. They share a side for good, so that no model is tested on what it learned from."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="families")
    split = models.CharField(max_length=10, choices=Split)
    signature = models.BinaryField()
    imported = models.BooleanField(default=False)
    """Texts that came with their labels. They are for training, and do not count towards the test set's share."""

    class Meta:
        indexes = [models.Index(fields=["project", "imported", "split"])]

    def __str__(self) -> str:
        return f"family {self.pk}"


class FamilyBand(models.Model):
    """A slice of a family's signature, hashed: an index for finding its look-alikes."""

    family = models.ForeignKey(Family, models.CASCADE, related_name="bands")
    digest = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return str(self.digest)


class DocumentQuerySet(models.QuerySet["Document"]):
    def contracts(self) -> "DocumentQuerySet":
        """The documents that were uploaded, without the texts that an import of labels brought."""
        return self.exclude(state=DocumentState.IMPORTED)


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    original = models.FileField(max_length=200)
    state = models.CharField(max_length=10, choices=DocumentState, default=DocumentState.WAITING)
    error = models.TextField(blank=True)
    pages_to_ocr = models.PositiveIntegerField(default=0)
    family = models.ForeignKey(Family, models.RESTRICT, null=True, related_name="documents")
    text = models.OneToOneField("DocumentText", models.SET_NULL, null=True, related_name="current_of")
    deal = models.TextField(blank=True)
    folder = models.TextField(blank=True)
    tags = models.TextField(blank=True)
    """With ", " between them."""
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_document_a_file")]
        indexes = [models.Index(fields=["project", "state"])]

    def __str__(self) -> str:
        return self.name

    @property
    def tag_list(self) -> list[str]:
        return self.tags.split(", ") if self.tags else []

    def read_original(self) -> bytes:
        with self.original.open("rb") as file:
            return file.read()


class DocumentText(models.Model):
    """What one version of the reader made of a document. It never changes, so offsets into it hold."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="texts")
    reader_version = models.PositiveSmallIntegerField()
    length = models.PositiveIntegerField()
    page_count = models.PositiveIntegerField()
    seconds = models.FloatField()
    warnings = models.JSONField(default=list)
    content = models.TextField()
    layout = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "reader_version"], name="one_text_a_reader")]

    def __str__(self) -> str:
        return f"text {self.pk}"


class Sentence(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="sentences", db_index=False)
    text = models.ForeignKey(DocumentText, models.CASCADE, related_name="sentences", db_index=False)
    index = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    content = models.TextField()
    fingerprint = models.BigIntegerField()
    """Equal for sentences with the same words, so that boilerplate is asked once."""
    split = models.CharField(max_length=10, choices=Split)
    hints = models.JSONField(default=list)
    """Pattern hits, counted from the start of the sentence."""
    priority = models.FloatField()
    """How likely the sentence is to hold something, by the patterns alone. A random part breaks ties."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "index"], name="one_sentence_a_place")]
        indexes = [
            models.Index(fields=["project", "split", "-priority"]),
            models.Index(fields=["project", "fingerprint"]),
        ]

    def __str__(self) -> str:
        return f"sentence {self.pk}"

    def tagger_input(self, document_length: int) -> TaggerInput:
        return TaggerInput(self.content, self.start, document_length, tuple(Span(*hint) for hint in self.hints))


class SearchText(models.Model):
    """A contract's name and text as bare words. `annotation.documents.search` has the database index them."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="search_text")
    words = models.TextField()

    def __str__(self) -> str:
        return f"words {self.pk}"
