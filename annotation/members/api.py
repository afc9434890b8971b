from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.api import PasswordLinkSerializer
from annotation.accounts.links import link_issue
from annotation.accounts.people import user_find
from annotation.core.api import ProjectEndpoint
from annotation.members.services import member_add, member_remove, member_set_role
from annotation.models import Member, Role


class MemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Member
        fields = ["username", "role"]


class NewMemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    welcome_url = serializers.CharField(
        read_only=True, allow_null=True, help_text="Where a new user chooses a password; null for an existing one."
    )
    mailed = serializers.BooleanField(read_only=True)


class MemberEndpoint(ProjectEndpoint):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    def get_object(self) -> Member:
        return get_object_or_404(self.get_queryset(), user=user_find(self.kwargs["username"]) or 0)


class Members(MemberEndpoint, ListAPIView[Any]):
    """The project's people."""

    filterset_fields = ["role"]

    @extend_schema(request=NewMemberSerializer, responses={201: NewMemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a person, creating the account if there is none."""
        welcome = member_add(self.project, by=self.user, **self.given(NewMemberSerializer))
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
    @extend_schema(request=None, responses={201: PasswordLinkSerializer})
    def post(self, request: Request, slug: str, username: str) -> Response:
        """Make a link at which the person chooses a password. You see it only if you run all their projects."""
        link = link_issue(self.get_object().user, by=self.user, project=self.project)
        return Response(PasswordLinkSerializer(link).data, status=201)
