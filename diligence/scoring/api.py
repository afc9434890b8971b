"""Endpoints that score a model against a file."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.documents.ingest import upload_on_disk
from annotation.jobs.api import JobSerializer, accepted
from diligence.scoring.services import file_evaluation_request
from training.models import FileEvaluation
from training.runs.api import OptionsSerializer


class EvaluateSerializer(OptionsSerializer):
    file = serializers.FileField(help_text="A register, or labelled texts.")
    version = serializers.CharField(default="", help_text="A number or `latest`. By default, the model in use.")


class FileEvaluationSerializer(serializers.ModelSerializer[FileEvaluation]):
    version = serializers.IntegerField(source="version.number", allow_null=True)

    class Meta:
        model = FileEvaluation
        fields = ["id", "name", "version", "job", "created_at"]


class FileEvaluationResultSerializer(FileEvaluationSerializer):
    class Meta(FileEvaluationSerializer.Meta):
        fields = [*FileEvaluationSerializer.Meta.fields, "result"]


class Evaluate(ProjectEndpoint):
    """Score a model against a file. The job's result names the evaluation, which has the figures and the errors."""

    parser_classes = [MultiPartParser]

    @extend_schema(request=EvaluateSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(EvaluateSerializer)
        with upload_on_disk(given["file"]) as path:
            job = file_evaluation_request(self.project, path, name=given["file"].name, version=given["version"])
        return accepted(job)


class FileEvaluations(ProjectEndpoint, ListAPIView[Any]):
    """The latest files that models were scored against."""

    serializer_class = FileEvaluationSerializer

    def get_queryset(self) -> QuerySet[FileEvaluation]:
        return self.project.file_evaluations.select_related("version").defer("content", "result")


class OneFileEvaluation(ProjectEndpoint, RetrieveAPIView[Any]):
    """Its `result` is what `lexiscan evaluate --json` prints, and null until its job is done."""

    serializer_class = FileEvaluationResultSerializer

    def get_queryset(self) -> QuerySet[FileEvaluation]:
        return self.project.file_evaluations.defer("content")
