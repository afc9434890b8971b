from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.parsers import UploadParser
from annotation.documents.ingest import upload_on_disk
from annotation.exchange.export import ENDINGS
from annotation.exchange.importing import file_import
from annotation.exchange.views import export_response


class ImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    annotator = serializers.CharField(required=False, help_text="Who labelled it, where the file names nobody.")
    renames = serializers.ListField(child=serializers.CharField(), required=False, help_text="`OLD=NEW` or `OLD=`.")
    add_labels = serializers.BooleanField(default=False)


class Import(ProjectEndpoint):
    """Labelled texts, or a register of known values. The answer has counts, `problems` and a `message`."""

    parser_classes = [UploadParser]

    @extend_schema(request=ImportSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(ImportSerializer)
        upload = given.pop("file")
        with upload_on_disk(upload) as path:
            report = file_import(self.project, path, name=upload.name, **given)
        return Response(asdict(report) | {"message": str(report)})


class LabelExport(ProjectEndpoint):
    """Each sentence's settled answer, streamed."""

    @extend_schema(
        parameters=[
            OpenApiParameter("shape", location="path", enum=list(ENDINGS)),
            OpenApiParameter("weak", bool, description="Add the labels made from known values."),
        ],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, shape: str) -> StreamingHttpResponse:
        weak = serializers.BooleanField().run_validation(request.query_params.get("weak", False))
        return export_response(self.project, shape, weak=weak)
