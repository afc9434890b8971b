from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.agreement.services import agreement_measure
from annotation.api import serializers
from annotation.api.base import ProjectEndpoint, accepted, starts_job
from annotation.api.filters import AnnotationFilter
from annotation.labelling.queue import unopened
from annotation.models import AgreementPoint, Annotation, Origin, Sentence, Task
from annotation.studio.sync import sync_request


@extend_schema(parameters=[serializers.KindSerializer])
class Queue(ProjectEndpoint, ListAPIView[Any]):
    """The tasks that will be handed out next."""

    serializer_class = serializers.TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return (
            unopened(self.project, **self.asked(serializers.KindSerializer)).select_related("sentence").order_by("rank")
        )


class Annotations(ProjectEndpoint, ListAPIView[Any]):
    """People's current answers."""

    serializer_class = serializers.AnnotationSerializer
    filterset_class = AnnotationFilter

    def get_queryset(self) -> QuerySet[Annotation]:
        answers = self.project.annotations.filter(current=True).exclude(origin__in=[Origin.WEAK, Origin.MODEL])
        # As a join, this would also be made for every answer that is only counted.
        document = Subquery(Sentence.objects.filter(pk=OuterRef("sentence")).values("text__document"))
        return answers.select_related("sentence", "author").annotate(document_id=document)


class Agreement(ProjectEndpoint, ListAPIView[Any]):
    """Agreement over time, newest first."""

    serializer_class = serializers.AgreementSerializer

    def get_queryset(self) -> QuerySet[AgreementPoint]:
        return self.project.agreement_points.order_by("-pk")


class AgreementReport(ProjectEndpoint):
    """Every figure as it is now, in the shape that `lexiscan agreement --json` prints."""

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        return Response(agreement_measure(self.project))


class Sync(ProjectEndpoint):
    """Compare every task with its copy in Label Studio."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(sync_request(self.project))
