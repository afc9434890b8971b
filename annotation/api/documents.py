from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.base import ProjectEndpoint
from annotation.api.filters import DocumentFilter
from annotation.documents.ingest import uploads_ingest
from annotation.documents.progress import reading_pause, reading_progress
from annotation.models import Document


class DocumentEndpoint(ProjectEndpoint):
    serializer_class = serializers.DocumentSerializer

    def get_queryset(self) -> QuerySet[Document]:
        return self.project.documents.select_related("family").defer("family__signature")


class Documents(DocumentEndpoint, ListAPIView[Any]):
    """The project's contracts, oldest first."""

    parser_classes = [MultiPartParser]
    filterset_class = DocumentFilter

    @extend_schema(request=serializers.UploadSerializer, responses={202: serializers.UploadedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Upload contracts or ZIP files. Poll each one's job, then read its record."""
        intakes = list(uploads_ingest(self.project, self.given(serializers.UploadSerializer)["file"]))
        return Response(serializers.UploadedSerializer({"files": intakes}).data, status=202)


class OneDocument(DocumentEndpoint, RetrieveAPIView[Any]):
    pass


class Reading(ProjectEndpoint):
    """How far reading has got. It can be paused."""

    serializer_class = serializers.ReadingSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(reading_progress(self.project)).data)

    def put(self, request: Request, slug: str) -> Response:
        reading_pause(self.project, **self.given(self.serializer_class))
        return self.get(request, slug)
