from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.access import require_site_admin
from annotation.core.api import ProjectEndpoint
from annotation.jobs.api import JobSerializer, accepted, starts_job
from annotation.models import Role
from annotation.studio.own.services import studio_connect, studio_disconnect
from annotation.studio.sync import own_studio_of, sync_request


class Sync(ProjectEndpoint):
    """Compare every task with its copy in Label Studio."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(sync_request(self.project))


class OwnStudioSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="Empty while the project uses the built-in Label Studio.")
    token = serializers.CharField(write_only=True, help_text="A personal access token or a legacy token.")
    site_url = serializers.CharField(required=False, help_text="LexiScan's address as Label Studio sees it.")
    teaches_topics = serializers.BooleanField(default=False, help_text="Ask about topics there too.")
    webhook_accepted = serializers.BooleanField(read_only=True)


class StudioConnection(ProjectEndpoint):
    """The Label Studio that a team runs itself. Only a site admin can change it."""

    serializer_class = OwnStudioSerializer
    reader = Role.ADMIN

    def get(self, request: Request, slug: str) -> Response:
        own = own_studio_of(self.project) or {"url": "", "site_url": "", "webhook_accepted": False}
        return Response(self.get_serializer(own).data)

    @extend_schema(responses={202: JobSerializer})
    def put(self, request: Request, slug: str) -> Response:
        require_site_admin(self.user)
        return accepted(studio_connect(self.project, **self.given(OwnStudioSerializer)))

    @extend_schema(parameters=[OpenApiParameter("force", bool)], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        require_site_admin(self.user)
        force = serializers.BooleanField().run_validation(request.query_params.get("force", False))
        studio_disconnect(self.project, force=force)
        return Response(status=204)
