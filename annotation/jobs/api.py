from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.jobs.services import job_cancel
from annotation.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "state",
            "progress",
            "seconds_left",
            "message",
            "result",
            "attempts",
            "created_at",
            "started_at",
            "finished_at",
        ]


starts_job = extend_schema(request=None, responses={202: JobSerializer})


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, status=202)


class JobEndpoint(ProjectEndpoint):
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return self.project.jobs.all()


class Jobs(JobEndpoint, ListAPIView[Any]):
    """Background work, newest first."""

    filterset_fields = ["kind", "state"]


class OneJob(JobEndpoint, RetrieveAPIView[Any]):
    """Poll this until `finished_at` is set."""


class CancelJob(JobEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Stop a job that waits or runs."""
        job_cancel(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)
