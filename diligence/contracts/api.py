from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django_filters.utils import translate_validation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.documents.ingest import documents_retry
from annotation.models import Document, Role
from diligence.contracts.exports import CONTENT_TYPES, records_download
from diligence.contracts.selection import ContractFilter, Selection
from diligence.records.filters import contracts_of
from diligence.review import serializers
from diligence.review.services import contracts_assign


class ContractsEndpoint(ProjectEndpoint):
    serializer_class = serializers.ContractSerializer
    filterset_class = ContractFilter

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.project, self.request.query_params)

    def known_parameters(self) -> dict[str, bool]:
        return self.selection.parameters

    def get_queryset(self) -> QuerySet[Document]:
        return contracts_of(self.project)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.selection.filter.is_valid():
            raise translate_validation(self.selection.filter.errors)
        return self.selection.documents.prefetch_related("contract__assignee", "contract__signed_off_by")


class Contracts(ContractsEndpoint, ListAPIView[Any]):
    """Contracts with their main values. `state=unsigned&order=certainty` is the review queue.

    A project's own field NAME is filtered by `field.NAME`, which also takes `(any)` and `(none)`, and by
    `field.NAME.min` and `field.NAME.max`. `order=field.NAME` sorts by it, and `order=-field.NAME` the other way.
    """


class RecordExport(ContractsEndpoint):
    """The verified records and the clauses of the contracts that the filters choose."""

    @extend_schema(
        filters=True,
        parameters=[OpenApiParameter("ending", str, OpenApiParameter.PATH, enum=list(CONTENT_TYPES))],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, ending: str) -> StreamingHttpResponse:
        return records_download(self.project, self.filter_queryset(self.get_queryset()), ending, self.selection.day)


class Assign(ProjectEndpoint):
    """Give contracts to a reviewer, or to nobody."""

    writer = Role.REVIEWER

    @extend_schema(request=serializers.AssignmentSerializer, responses=serializers.ContractCountSerializer)
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(serializers.AssignmentSerializer)
        return Response({"contracts": contracts_assign(self.project, given["contracts"], given["assignee"])})


class Retry(ProjectEndpoint):
    """Read again every contract that could not be read or, under `documents/`, that one."""

    @extend_schema(request=None, responses={202: serializers.ContractCountSerializer})
    def post(self, request: Request, slug: str, pk: int | None = None) -> Response:
        chosen = None if pk is None else [get_object_or_404(self.project.documents, pk=pk)]
        return Response({"contracts": documents_retry(self.project, chosen)}, status=202)
