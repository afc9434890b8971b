from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.parsers import UploadParser
from annotation.documents.ingest import uploads_ingest
from annotation.documents.metadata import metadata_given, metadata_set
from annotation.documents.progress import reading_pause, reading_progress
from annotation.models import Document


class DocumentSerializer(serializers.ModelSerializer[Document]):
    split = serializers.CharField(source="family.split", allow_null=True)
    tags = serializers.ListField(child=serializers.CharField(), source="tag_list")

    class Meta:
        model = Document
        fields = ["id", "name", "sha256", "state", "error", "split", "deal", "folder", "tags", "created_at"]


class MetadataSerializer(serializers.Serializer[Any]):
    deal = serializers.CharField(required=False, allow_blank=True)
    folder = serializers.CharField(required=False, allow_blank=True, help_text="By default, that of the file's name.")
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)


class UploadSerializer(MetadataSerializer):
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


class DocumentFilter(filters.FilterSet):
    name = filters.CharFilter(lookup_expr="icontains", help_text="Any part of it.")
    since = filters.IsoDateTimeFilter("created_at", "gte")

    class Meta:
        model = Document
        fields = ["state", "sha256"]


class DocumentEndpoint(ProjectEndpoint):
    serializer_class = DocumentSerializer

    def get_queryset(self) -> QuerySet[Document]:
        return self.project.documents.select_related("family").defer("family__signature")


class Documents(DocumentEndpoint, ListAPIView[Any]):
    """The project's contracts, oldest first."""

    parser_classes = [UploadParser]
    filterset_class = DocumentFilter

    @extend_schema(request=UploadSerializer, responses={202: UploadedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Upload contracts or ZIP files. Poll each one's job, then read its record."""
        given = self.given(UploadSerializer)
        files = given.pop("file")
        intakes = list(uploads_ingest(self.project, files, metadata=metadata_given(**given)))
        return Response(UploadedSerializer({"files": intakes}).data, status=202)


class OneDocument(DocumentEndpoint, RetrieveAPIView[Any]):
    @extend_schema(request=MetadataSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Replace the contract's deal, folder or tags."""
        metadata = metadata_given(**self.given(MetadataSerializer, partial=True), replace=True)
        metadata_set(self.project.documents.filter(pk=pk), metadata)
        return self.get(request)


class Reading(ProjectEndpoint):
    """How far reading has got. It can be paused."""

    serializer_class = ReadingSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(reading_progress(self.project)).data)

    def put(self, request: Request, slug: str) -> Response:
        reading_pause(self.project, **self.given(self.serializer_class))
        return self.get(request, slug)
