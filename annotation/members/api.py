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
from annotation.members.services import Welcome, member_add, member_remove, member_set_role
from annotation.models import Member, Role
from annotation.models.accounts import Invitation


class MemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Member
        fields = ["username", "role"]


class NewMemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    welcome_url = serializers.CharField(
        read_only=True, allow_null=True, help_text="Where the person chooses a password; null if they need not."
    )
    mailed = serializers.BooleanField(read_only=True)
    waiting = serializers.BooleanField(
        read_only=True, help_text="The role begins once the person has chosen a new password at `welcome_url`."
    )


def _described(welcome: Welcome) -> dict[str, Any]:
    return {
        "username": welcome.member.user.username,
        "role": welcome.member.role,
        "welcome_url": welcome.link and welcome.link.url,
        "mailed": bool(welcome.link and welcome.link.mailed),
        "waiting": welcome.waiting,
    }


class MemberEndpoint(ProjectEndpoint):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    def get_object(self) -> Member:
        return get_object_or_404(self.get_queryset(), user=user_find(self.kwargs["username"]) or 0)

    def member_or_invited(self) -> Member | Invitation:
        invitations = self.project.invitations.filter(user=user_find(self.kwargs["username"]) or 0)
        return invitations.first() or self.get_object()


class Members(MemberEndpoint, ListAPIView[Any]):
    """The project's people."""

    filterset_fields = ["role"]

    @extend_schema(request=NewMemberSerializer, responses={201: NewMemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a person, creating the account if there is none. A higher role that they have is kept."""
        welcome = member_add(self.project, by=self.user, **self.given(NewMemberSerializer))
        return Response(_described(welcome), status=201)


class OneMember(MemberEndpoint, RetrieveAPIView[Any]):
    """A person's role. The last admin keeps theirs."""

    @extend_schema(responses=NewMemberSerializer)
    def patch(self, request: Request, slug: str, username: str) -> Response:
        held = self.member_or_invited()
        role = self.given(self.serializer_class, partial=True).get("role", held.role)
        return Response(_described(member_set_role(self.project, username=username, role=role, by=self.user)))

    def delete(self, request: Request, slug: str, username: str) -> Response:
        """End the person's access at once, and give their open tasks to others."""
        member_remove(self.project, username=self.member_or_invited().user.username)
        return Response(status=204)


class MemberLink(MemberEndpoint):
    @extend_schema(request=None, responses={201: PasswordLinkSerializer})
    def post(self, request: Request, slug: str, username: str) -> Response:
        """Make a link at which the person chooses a password. You see it only if you run all their projects."""
        link = link_issue(self.member_or_invited().user, by=self.user, project=self.project)
        return Response(PasswordLinkSerializer(link).data, status=201)
