"""What a project's pages and buttons share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from rest_framework.serializers import Serializer

from annotation.core.access import has_role, project_for, user_of
from annotation.errors import RefusedError
from annotation.models import Role

View = Callable[..., HttpResponse]

ROWS_A_PAGE = 50


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        messages.error(request, str(error))


def form_checked(request: HttpRequest, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    """What was posted, as the serializer reads it. Anything else is refused."""
    checked = serializer(data=request.POST.dict())
    if not checked.is_valid():
        raise RefusedError(" ".join(f"{name}: {why[0]}" for name, why in checked.errors.items()))
    return checked.validated_data


def page_of(request: HttpRequest, rows: QuerySet[Any] | list[Any]) -> Page[Any]:
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def project_page(template: str, role: Role = Role.REVIEWER) -> Callable[[Callable[..., Any]], View]:
    """Make a view of a function that takes the request and the project, and returns a context or a response."""

    def decorate(function: Callable[..., Any]) -> View:
        @wraps(function)
        def view(request: HttpRequest, slug: str, **ids: Any) -> HttpResponse:
            user = user_of(request)
            project = project_for(user, role, slug=slug)
            context = function(request, project, **ids)
            if not isinstance(context, dict):
                return context
            roles = {f"is_{name}": has_role(user, project, name) for name in (Role.REVIEWER, Role.ADMIN)}
            return TemplateResponse(request, template, {"project": project, **roles, **context})

        return view

    return decorate


def project_button(role: Role = Role.ADMIN) -> Callable[[Callable[..., str | None]], View]:
    """Make a view of a function that does something and says what. The user goes back to the page they were on."""

    def decorate(function: Callable[..., str | None]) -> View:
        @require_POST
        @wraps(function)
        def view(request: HttpRequest, slug: str, **ids: Any) -> HttpResponse:
            project = project_for(user_of(request), role, slug=slug)
            with showing_refusal(request):
                if said := function(request, project, **ids):
                    messages.success(request, said)
            back = request.headers.get("Referer", "")
            return (
                redirect(back) if url_has_allowed_host_and_scheme(back, request.get_host()) else redirect("home", slug)
            )

        return view

    return decorate
