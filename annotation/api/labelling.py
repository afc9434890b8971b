from typing import Any

from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.base import ProjectEndpoint, accepted
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue import unopened
from annotation.models import AgreementPoint, Annotation, Origin, Task


class Queue(ProjectEndpoint, ListAPIView[Any]):
    """The tasks that will be handed out next."""

    serializer_class = serializers.TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return unopened(self.project).select_related("sentence").order_by("rank")


class Annotations(ProjectEndpoint, ListAPIView[Any]):
    """People's current answers."""

    serializer_class = serializers.AnnotationSerializer

    def get_queryset(self) -> QuerySet[Annotation]:
        answers = self.project.annotations.filter(current=True).exclude(origin__in=[Origin.WEAK, Origin.MODEL])
        return answers.select_related("sentence", "author").annotate(document_id=F("sentence__text__document_id"))


class Agreement(ProjectEndpoint, ListAPIView[Any]):
    """Agreement over time, newest first."""

    serializer_class = serializers.AgreementSerializer

    def get_queryset(self) -> QuerySet[AgreementPoint]:
        return self.project.agreement_points.order_by("-pk")


class Sync(ProjectEndpoint):
    @extend_schema(request=None, responses={202: serializers.JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(job_enqueue(self.project, "sync"))
