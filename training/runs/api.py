"""Endpoints for training runs and the models that they make."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.jobs.api import JobSerializer, accepted, starts_job
from annotation.models import Kind, Role
from training.models import Architecture, ModelVersion, TrainingRun
from training.registry.services import model_name, model_promote, model_roll_back, promoted_version, version_named
from training.runs.triggers import distillation_request, training_request
from training.runs.views import archive_response


class RunSerializer(serializers.ModelSerializer[TrainingRun]):
    state = serializers.CharField(source="job.state", allow_null=True, help_text="Null once its job is forgotten.")
    version = serializers.IntegerField(source="version.number", allow_null=True, help_text="The model that it made.")
    examples = serializers.IntegerField(source="snapshot.examples")
    data_hash = serializers.CharField(source="snapshot.digest")

    class Meta:
        model = TrainingRun
        fields = [
            *("id", "architecture", "base", "trigger", "job", "state", "version"),
            *("examples", "data_hash", "created_at"),
        ]


class RunReportSerializer(RunSerializer):
    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "report"]


class Runs(ProjectEndpoint, ListAPIView[Any]):
    """Training runs, newest first. `train/` starts another."""

    serializer_class = RunSerializer
    filterset_fields = ["architecture", "trigger"]

    def get_queryset(self) -> QuerySet[TrainingRun]:
        return self.project.runs.select_related("job", "version", "snapshot").defer("report")


class OneRun(ProjectEndpoint, RetrieveAPIView[Any]):
    """A training run, with its settings, curves and validation figures."""

    serializer_class = RunReportSerializer

    def get_queryset(self) -> QuerySet[TrainingRun]:
        return self.project.runs.all()


class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    name = serializers.CharField()
    architecture = serializers.CharField(source="run.architecture")
    examples = serializers.IntegerField(source="run.snapshot.examples")
    base = serializers.CharField(source="run.base")
    data_hash = serializers.CharField(source="run.snapshot.digest")
    report = serializers.JSONField(source="run.report")
    pruned = serializers.BooleanField()
    promoted = serializers.SerializerMethodField()

    class Meta:
        model = ModelVersion
        fields = [
            "number",
            "name",
            "kind",
            "architecture",
            "base",
            "examples",
            "data_hash",
            "promoted",
            "pruned",
            "quality",
            "comparison",
            "report",
            "created_at",
        ]

    def get_promoted(self, version: ModelVersion) -> bool:
        return version in self.context["promoted"]


class TrainSerializer(serializers.Serializer[Any]):
    model = serializers.ChoiceField(Architecture.choices, default=Architecture.BILSTM_CRF)
    base = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="For site admins only.")


class Train(ProjectEndpoint):
    """Train a model on the project's labels."""

    @extend_schema(request=TrainSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(TrainSerializer)
        return accepted(training_request(self.project, trigger="api", by=self.user, **given))


class Distil(ProjectEndpoint):
    """Teach the fast model what the newest transformer knows."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(distillation_request(self.project, trigger="api"))


class RollBackSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Kind.choices, default=Kind.ENTITY)


class RollBack(ProjectEndpoint):
    """Undo the last promotion of a model for entities, or for topics."""

    @extend_schema(
        request=RollBackSerializer, responses=inline_serializer("RolledBack", {"model": serializers.CharField()})
    )
    def post(self, request: Request, slug: str) -> Response:
        kind = self.given(RollBackSerializer)["kind"]
        return Response({"model": model_name(kind, model_roll_back(self.project, kind))})


class VersionEndpoint(ProjectEndpoint):
    serializer_class = VersionSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        return {"promoted": [promoted_version(self.project, kind) for kind in Kind]} if "slug" in self.kwargs else {}


class Versions(VersionEndpoint, ListAPIView[Any]):
    """The project's models, newest first, with their quality on the test set."""

    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[ModelVersion]:
        return self.project.versions.select_related("run__snapshot")


class OneVersion(VersionEndpoint):
    """A model that has not been pruned. `number` may be `latest`."""

    def get(self, request: Request, slug: str, number: str) -> Response:
        return Response(self.get_serializer(version_named(self.project, number)).data)


class VersionArchive(ProjectEndpoint):
    """A model's folder as a ZIP, for `lexiscan extract --model`. `number` may be `latest`."""

    reader = Role.ADMIN

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, number: str) -> FileResponse:
        return archive_response(version_named(self.project, number))


class Promote(VersionEndpoint):
    """Have this model make the project's records, or find its clauses. `number` may be `latest`."""

    @extend_schema(request=None)
    def post(self, request: Request, slug: str, number: str) -> Response:
        version = version_named(self.project, number)
        model_promote(version, by=self.user)
        return Response(self.get_serializer(version).data)
