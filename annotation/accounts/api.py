from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.links import link_issue
from annotation.accounts.people import everyone, user_update
from annotation.accounts.tokens import token_create, token_end
from annotation.core.api import Endpoint, SiteEndpoint
from annotation.models import Member
from annotation.models.accounts import ApiToken


class MembershipSerializer(serializers.ModelSerializer[Member]):
    project = serializers.CharField(source="project.slug")

    class Meta:
        model = Member
        fields = ["project", "role"]


class UserSerializer(serializers.Serializer[User]):
    username = serializers.CharField(read_only=True)
    site_admin = serializers.BooleanField(source="is_superuser")
    active = serializers.BooleanField(source="is_active")
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)
    last_login = serializers.DateTimeField(read_only=True, allow_null=True)
    two_factor = serializers.SerializerMethodField()
    single_sign_on = serializers.SerializerMethodField()
    memberships = MembershipSerializer(many=True, read_only=True)

    def get_two_factor(self, user: User) -> bool:
        return hasattr(user, "second_factor")

    def get_single_sign_on(self, user: User) -> bool:
        return hasattr(user, "identity")


class ApiTokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "ending", "created_at", "used_at"]
        read_only_fields = ["ending", "used_at"]


class NewApiTokenSerializer(ApiTokenSerializer):
    key = serializers.CharField(read_only=True, help_text="It is shown only now.")

    class Meta(ApiTokenSerializer.Meta):
        fields = [*ApiTokenSerializer.Meta.fields, "key"]


class PasswordLinkSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    url = serializers.CharField(allow_null=True, help_text="Null if the person is in a project that you do not run.")
    mailed = serializers.BooleanField()


class Me(Endpoint):
    """Your account, and your role in each project."""

    serializer_class = UserSerializer

    def get(self, request: Request) -> Response:
        return Response(self.get_serializer(everyone().get(pk=self.user.pk)).data)


class TokenEndpoint(Endpoint):
    serializer_class = ApiTokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.user.pk or 0)


class Tokens(TokenEndpoint, ListAPIView[Any]):
    """Your API tokens."""

    @extend_schema(responses={201: NewApiTokenSerializer})
    def post(self, request: Request) -> Response:
        token, key = token_create(self.user, **self.given(ApiTokenSerializer))
        return Response({**self.get_serializer(token).data, "key": key}, status=201)


class OneToken(TokenEndpoint):
    def delete(self, request: Request, pk: int) -> Response:
        """End a token at once."""
        token_end(self.get_object())
        return Response(status=204)


class UserEndpoint(SiteEndpoint):
    serializer_class = UserSerializer
    lookup_field = "username"

    def get_queryset(self) -> QuerySet[User]:
        return everyone()


class Users(UserEndpoint, ListAPIView[Any]):
    """Every account. For site admins."""


class OneUser(UserEndpoint, RetrieveAPIView[Any]):
    """An account. For site admins.

    Closing it ends its password, sessions and tokens. So does making it a site admin, if a project's admin could have
    set the password.
    """

    def patch(self, request: Request, username: str) -> Response:
        user, given = self.get_object(), self.given(UserSerializer, partial=True)
        user_update(user, site_admin=given.get("is_superuser"), active=given.get("is_active"))
        return Response(self.get_serializer(user).data)


class UserLink(UserEndpoint):
    @extend_schema(request=None, responses={201: PasswordLinkSerializer})
    def post(self, request: Request, username: str) -> Response:
        """Make a link at which the person chooses a password. For site admins."""
        return Response(PasswordLinkSerializer(link_issue(self.get_object(), by=self.user)).data, status=201)
