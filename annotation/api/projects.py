from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.links import link_issue
from annotation.accounts.people import user_find
from annotation.api import serializers
from annotation.api.base import Endpoint, ProjectEndpoint
from annotation.models import Kind, Label, Member, Project, Role
from annotation.projects.access import projects_of, require_site_admin
from annotation.projects.members import member_add, member_remove, member_set_role
from annotation.projects.services import (
    label_add,
    label_define,
    label_name,
    label_retire,
    project_create,
    project_update,
)


class Projects(Endpoint, ListAPIView[Any]):
    """The projects that you are in."""

    serializer_class = serializers.ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.user).prefetch_related("labels") if self.user.pk else Project.objects.none()

    @extend_schema(request=serializers.NewProjectSerializer, responses={201: serializers.ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project. For site admins."""
        require_site_admin(self.user)
        project = project_create(owner=self.user, **self.given(serializers.NewProjectSerializer))
        return Response(self.get_serializer(project).data, status=201)


class OneProject(ProjectEndpoint):
    """A project's name, guidelines and settings."""

    serializer_class = serializers.ProjectSerializer
    reader = Role.ANNOTATOR

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(self.project).data)

    def patch(self, request: Request, slug: str) -> Response:
        project = project_update(self.project, **self.given(self.serializer_class, partial=True))
        return Response(self.get_serializer(project).data)


class LabelEndpoint(ProjectEndpoint):
    serializer_class = serializers.LabelSerializer

    def get_queryset(self) -> QuerySet[Label]:
        return self.project.labels.filter(kind=Kind.ENTITY)

    def get_object(self) -> Label:
        return get_object_or_404(self.get_queryset(), name=label_name(self.kwargs["name"]))


class Labels(LabelEndpoint, ListAPIView[Any]):
    """What people mark inside sentences."""

    filterset_fields = ["retired"]

    @extend_schema(responses={201: serializers.LabelSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a label, or bring back a retired one."""
        label = label_add(self.project, **self.given(self.serializer_class))
        return Response(self.get_serializer(label).data, status=201)


class OneLabel(LabelEndpoint, RetrieveAPIView[Any]):
    """A label and its definition."""

    @extend_schema(request=serializers.DefinitionSerializer)
    def put(self, request: Request, slug: str, name: str) -> Response:
        label = label_define(self.get_object(), **self.given(serializers.DefinitionSerializer))
        return Response(self.get_serializer(label).data)

    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Retire the label. Its marks are kept."""
        label_retire(self.get_object())
        return Response(status=204)


class MemberEndpoint(ProjectEndpoint):
    serializer_class = serializers.MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    def get_object(self) -> Member:
        return get_object_or_404(self.get_queryset(), user=user_find(self.kwargs["username"]) or 0)


class Members(MemberEndpoint, ListAPIView[Any]):
    """The project's people."""

    filterset_fields = ["role"]

    @extend_schema(request=serializers.NewMemberSerializer, responses={201: serializers.NewMemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a person, creating the account if there is none."""
        welcome = member_add(self.project, by=self.user, **self.given(serializers.NewMemberSerializer))
        link = {"welcome_url": welcome.link and welcome.link.url, "mailed": bool(welcome.link and welcome.link.mailed)}
        return Response({**self.get_serializer(welcome.member).data, **link}, status=201)


class OneMember(MemberEndpoint, RetrieveAPIView[Any]):
    """A person's role. The last admin keeps theirs."""

    def patch(self, request: Request, slug: str, username: str) -> Response:
        member = self.get_object()
        role = self.given(self.serializer_class, partial=True).get("role", member.role)
        return Response(self.get_serializer(member_set_role(member, role)).data)

    def delete(self, request: Request, slug: str, username: str) -> Response:
        """End the person's access at once, and give their open tasks to others."""
        member_remove(self.project, username=self.get_object().user.username)
        return Response(status=204)


class MemberLink(MemberEndpoint):
    @extend_schema(request=None, responses={201: serializers.PasswordLinkSerializer})
    def post(self, request: Request, slug: str, username: str) -> Response:
        """Make a link at which the person chooses a password. You see it only if you run all their projects."""
        link = link_issue(self.get_object().user, by=self.user, project=self.project)
        return Response(serializers.PasswordLinkSerializer(link).data, status=201)
