from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.http import QueryDict
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from annotation.core.access import project_for, require_site_admin, user_of
from annotation.core.schema import query_parameters
from annotation.errors import RefusedError
from annotation.models import Project, Role


class AlwaysJSON(DefaultContentNegotiation):
    """So that asking a download for its own type, or for `?format=csv`, is not refused."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def query_check(query: QueryDict, known: Mapping[str, bool]) -> None:
    """Refuse a parameter that would be passed over, since that widens a list unseen. True marks the repeatable."""
    for name, values in query.lists():
        if name not in known:
            offer = f"These are known: {', '.join(sorted(known))}." if known else "None is taken here."
            raise RefusedError(f"“{name[:100]}” is not a filter or parameter. {offer}")
        if len(set(values)) > 1 and not known[name]:
            raise RefusedError(f"Give “{name}” only once.")


class Endpoint(GenericAPIView[Any]):
    content_negotiation_class = AlwaysJSON

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.check_access()
        query = request.query_params.copy()
        query.pop("format", None)
        if query and hasattr(self, (request.method or "").lower()):
            query_check(query, self.known_parameters())

    def check_access(self) -> None:
        """Raise if the user may not call this endpoint."""

    def known_parameters(self) -> Mapping[str, bool]:
        """What the query string may hold: whatever the OpenAPI schema says of this operation."""
        match = self.request.resolver_match
        assert match is not None
        method = "GET" if self.request.method in SAFE_METHODS else str(self.request.method)
        return query_parameters(match.func, match.route, method)

    @property
    def user(self) -> User:
        return user_of(self.request)

    def asked(self, serializer: type[BaseSerializer[Any]]) -> dict[str, Any]:
        """The query string, checked."""
        checked = serializer(data=self.request.query_params)
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def given(self, serializer: type[BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        checked = serializer(data=self.request.data, partial=partial)
        checked.is_valid(raise_exception=True)
        return checked.validated_data


class SiteEndpoint(Endpoint):
    def check_access(self) -> None:
        require_site_admin(self.user)


class ProjectEndpoint(Endpoint):
    # The lowest roles that may read and change. A docstring here would show on every endpoint that lacks its own.
    reader = Role.REVIEWER
    writer = Role.ADMIN

    def check_access(self) -> None:
        _ = self.project

    @cached_property
    def project(self) -> Project:
        if getattr(self, "swagger_fake_view", False):
            return Project(pk=0)  # the schema only asks which table a list comes from
        role = self.reader if self.request.method in SAFE_METHODS else self.writer
        return project_for(self.user, role, slug=self.kwargs["slug"])
