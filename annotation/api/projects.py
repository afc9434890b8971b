from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.base import Endpoint, ProjectEndpoint
from annotation.models import Member, Project, Role
from annotation.projects.access import projects_of, require_site_admin
from annotation.projects.members import member_add, member_remove
from annotation.projects.services import label_add, project_create, project_update


class Projects(Endpoint, ListAPIView[Any]):
    serializer_class = serializers.ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.user).prefetch_related("labels")

    @extend_schema(request=serializers.NewProjectSerializer, responses={201: serializers.ProjectSerializer})
    def post(self, request: Request) -> Response:
        require_site_admin(self.user)
        project = project_create(owner=self.user, **self.given(serializers.NewProjectSerializer))
        return Response(self.get_serializer(project).data, status=201)


class OneProject(ProjectEndpoint):
    serializer_class = serializers.ProjectSerializer
    reader = Role.ANNOTATOR

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(self.project).data)

    def patch(self, request: Request, slug: str) -> Response:
        project = project_update(self.project, **self.given(self.serializer_class, partial=True))
        return Response(self.get_serializer(project).data)


class Labels(ProjectEndpoint):
    @extend_schema(request=serializers.LabelSerializer, responses={201: serializers.LabelSerializer})
    def post(self, request: Request, slug: str) -> Response:
        label = label_add(self.project, **self.given(serializers.LabelSerializer))
        return Response(serializers.LabelSerializer(label).data, status=201)


class Members(ProjectEndpoint, ListAPIView[Any]):
    serializer_class = serializers.MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    @extend_schema(request=serializers.NewMemberSerializer, responses={201: serializers.NewMemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        welcome = member_add(self.project, **self.given(serializers.NewMemberSerializer))
        url = welcome.path and request.build_absolute_uri(welcome.path)
        return Response({**self.get_serializer(welcome.member).data, "welcome_url": url}, status=201)


class OneMember(ProjectEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, username: str) -> Response:
        member_remove(self.project, username=username)
        return Response(status=204)
