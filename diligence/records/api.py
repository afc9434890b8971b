from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.errors import RefusedError
from annotation.jobs.api import accepted, starts_job
from annotation.models import DocumentState
from diligence.records.services import record_of, records_refresh


class RecordPartsSerializer(serializers.Serializer[Any]):
    clauses = serializers.BooleanField(default=False, help_text="Add the passages on the project's topics.")
    text = serializers.BooleanField(default=False, help_text="Add the contract's text, which the offsets count in.")


class DocumentRecord(ProjectEndpoint):
    """A contract's record as `lexiscan extract` prints it, with reviewers' corrections. `review` says who made them."""

    @extend_schema(parameters=[RecordPartsSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        document = get_object_or_404(self.project.documents, pk=pk)
        if document.state == DocumentState.WAITING:
            raise RefusedError("The contract has not been read yet. Poll its job, then ask again.")
        parts = self.asked(RecordPartsSerializer)
        return Response(record_of(document, include_text=parts["text"], clauses=parts["clauses"]).to_dict())


class RefreshRecords(ProjectEndpoint):
    """Make outdated records again."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(records_refresh(self.project))
