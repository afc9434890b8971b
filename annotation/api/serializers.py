from typing import Any

from rest_framework import serializers

from annotation.models import AgreementPoint, Annotation, Document, Job, Kind, Label, Member, Project, Role, Task
from annotation.projects.services import MAX_LABELS, SETTINGS


class LabelSerializer(serializers.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = ["name", "definition", "retired"]
        read_only_fields = ["retired"]


class DefinitionSerializer(serializers.Serializer[Any]):
    definition = serializers.CharField(allow_blank=True, max_length=2000)


class ProjectSerializer(serializers.ModelSerializer[Project]):
    labels = LabelSerializer(source="entity_labels", many=True, read_only=True)

    class Meta:
        model = Project
        fields = ["slug", "name", "labels", *SETTINGS, "reading_paused", "created_at"]
        read_only_fields = ["slug"]


class NewProjectSerializer(serializers.ModelSerializer[Project]):
    labels = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_LABELS)

    class Meta:
        model = Project
        fields = ["name", "labels", *SETTINGS]


class MemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Member
        fields = ["username", "role"]


class NewMemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    welcome_url = serializers.CharField(
        read_only=True, allow_null=True, help_text="Where a new user chooses a password; null for an existing one."
    )
    mailed = serializers.BooleanField(read_only=True)


class PasswordLinkSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    url = serializers.CharField(allow_null=True, help_text="Null if the person is in a project that you do not run.")
    mailed = serializers.BooleanField()


class DocumentSerializer(serializers.ModelSerializer[Document]):
    split = serializers.CharField(source="family.split", allow_null=True)

    class Meta:
        model = Document
        fields = ["id", "name", "sha256", "state", "error", "split", "created_at"]


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class IntakeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    outcome = serializers.ChoiceField(["accepted", "duplicate", "refused"])
    document = serializers.IntegerField(source="document.pk", allow_null=True)
    job = serializers.IntegerField(source="job.pk", allow_null=True)
    error = serializers.CharField()


class UploadedSerializer(serializers.Serializer[Any]):
    files = IntakeSerializer(many=True)


class ReadingSerializer(serializers.Serializer[Any]):
    read = serializers.IntegerField(read_only=True)
    waiting = serializers.IntegerField(read_only=True)
    failed = serializers.IntegerField(read_only=True)
    scanned_pages_left = serializers.IntegerField(read_only=True)
    seconds_left = serializers.FloatField(read_only=True, allow_null=True)
    paused = serializers.BooleanField()


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "state",
            "progress",
            "seconds_left",
            "message",
            "result",
            "attempts",
            "created_at",
            "finished_at",
        ]


class KindSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Kind.choices, default=Kind.ENTITY)


class TaskSerializer(serializers.ModelSerializer[Task]):
    text = serializers.CharField(source="sentence.content")

    class Meta:
        model = Task
        fields = ["id", "kind", "sentence", "text", "rank", "reason", "prefill", "chosen_by"]


class AnnotationSerializer(serializers.ModelSerializer[Annotation]):
    document = serializers.IntegerField(source="document_id")
    start = serializers.IntegerField(source="sentence.start")
    text = serializers.CharField(source="sentence.content")
    author = serializers.CharField(source="author.username", allow_null=True)
    bio = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Annotation
        fields = [
            *("id", "document", "sentence", "start", "text", "spans", "bio", "author", "annotator", "current"),
            *("kind", "origin", "outcome", "problem", "prefilled", "independent", "seconds", "created_at"),
        ]


class AgreementSerializer(serializers.ModelSerializer[AgreementPoint]):
    class Meta:
        model = AgreementPoint
        fields = ["created_at", "sentences", "tokens", "cohen_kappa", "marked_kappa", "pairs"]
