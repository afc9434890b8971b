from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectEndpoint
from annotation.documents.ingest import documents_retry
from annotation.models import Document, Role
from training.contracts import serializers
from training.contracts.exports import CONTENT_TYPES, records_download
from training.contracts.filters import ContractFilter, contracts_of
from training.contracts.review import contract_sign, contracts_assign, value_verify
from training.models.contracts import Verdict
from training.records.services import record_of


class ContractsEndpoint(ProjectEndpoint):
    serializer_class = serializers.ContractSerializer
    filterset_class = ContractFilter

    def get_queryset(self) -> QuerySet[Document]:
        return contracts_of(self.project)


class Contracts(ContractsEndpoint, ListAPIView[Any]):
    """Contracts with their main values. `state=unsigned&order=certainty` is the review queue."""

    def get_queryset(self) -> QuerySet[Document]:
        return super().get_queryset().prefetch_related("contract__assignee", "contract__signed_off_by")


class Export(ContractsEndpoint):
    """The verified records and the clauses of the contracts that the filters choose."""

    @extend_schema(
        filters=True,
        parameters=[OpenApiParameter("ending", str, OpenApiParameter.PATH, enum=list(CONTENT_TYPES))],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, ending: str) -> StreamingHttpResponse:
        return records_download(self.project, self.filter_queryset(self.get_queryset()), ending)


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


class ReviewEndpoint(ProjectEndpoint):
    writer = Role.REVIEWER

    @cached_property
    def document(self) -> Document:
        return get_object_or_404(self.project.documents, pk=self.kwargs["pk"])


class Verdicts(ReviewEndpoint, ListAPIView[Any]):
    """Every verdict that reviewers have given on a contract's values. Those that still hold are `current`."""

    serializer_class = serializers.VerdictSerializer

    def get_queryset(self) -> QuerySet[Verdict]:
        if getattr(self, "swagger_fake_view", False):
            return Verdict.objects.none()
        return self.document.verdicts.select_related("by")

    @extend_schema(request=serializers.ValueChangeSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Confirm, correct, add or remove a value, and get the record back. A stale `revision` is answered by 409."""
        value_verify(self.document, by=self.user, **self.given(serializers.ValueChangeSerializer))
        return Response(record_of(self.document).to_dict())


class SignOff(ReviewEndpoint):
    """Sign a contract off or reopen it, and get the record back. A stale `revision` is answered by 409."""

    @extend_schema(request=serializers.SignOffSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        contract_sign(self.document, by=self.user, **self.given(serializers.SignOffSerializer))
        return Response(record_of(self.document).to_dict())
