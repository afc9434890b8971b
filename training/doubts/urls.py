from django.http import HttpRequest
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectEndpoint, accepted
from annotation.api.serializers import JobSerializer
from annotation.models import Project, Role
from annotation.web.base import project_button
from training.doubts.services import doubts_request


@project_button(Role.REVIEWER)
def find(request: HttpRequest, project: Project) -> str:
    doubts_request(project)
    return "Likely slips will join the queue as soon as they are found."


class Doubts(ProjectEndpoint):
    """Look for likely label errors, and add them to the review queue."""

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(doubts_request(self.project))


urlpatterns = [
    path("projects/<str:slug>/review/doubts/", find, name="find-doubts"),
    path("api/v1/projects/<str:slug>/review/doubts/", Doubts.as_view()),
]
