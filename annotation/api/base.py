from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotation.api.serializers import JobSerializer
from annotation.models import Job, Project, Role
from annotation.projects.access import project_for, user_of


class Endpoint(GenericAPIView[Any]):
    @property
    def user(self) -> User:
        return user_of(self.request)

    def given(self, serializer: type[BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        checked = serializer(data=self.request.data, partial=partial)
        checked.is_valid(raise_exception=True)
        return checked.validated_data


class ProjectEndpoint(Endpoint):
    """Reading needs the `reader` role in the project, and any change needs admin."""

    reader = Role.REVIEWER

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        _ = self.project

    @cached_property
    def project(self) -> Project:
        role = self.reader if self.request.method in SAFE_METHODS else Role.ADMIN
        return project_for(self.user, role, slug=self.kwargs["slug"])


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, status=202)
