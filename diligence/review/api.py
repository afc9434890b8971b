from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.models import Document, Role
from diligence.models.contracts import Verdict
from diligence.records.services import record_of
from diligence.review import serializers
from diligence.review.services import contract_sign, value_verify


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
        return self.document.verdicts.select_related("by", "undone_by")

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
