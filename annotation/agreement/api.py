from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.agreement.services import agreement_measure
from annotation.core.api import ProjectEndpoint
from annotation.models import AgreementPoint


class AgreementSerializer(serializers.ModelSerializer[AgreementPoint]):
    class Meta:
        model = AgreementPoint
        fields = ["created_at", "sentences", "tokens", "cohen_kappa", "marked_kappa", "pairs"]


class Agreement(ProjectEndpoint, ListAPIView[Any]):
    """Agreement over time, newest first."""

    serializer_class = AgreementSerializer

    def get_queryset(self) -> QuerySet[AgreementPoint]:
        return self.project.agreement_points.order_by("-pk")


class AgreementReport(ProjectEndpoint):
    """Every figure as it is now, in the shape that `lexiscan agreement --json` prints."""

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        return Response(agreement_measure(self.project))
