"""Keeps out of the database what PostgreSQL cannot hold: a null character, or half of a surrogate pair."""

import re
from collections.abc import Callable
from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest
from django.utils.deprecation import MiddlewareMixin

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Text or JSON that cannot be refused, with U+FFFD for each such character, so that offsets stay right."""
    match value:
        case str():
            return UNSTORABLE.sub("\ufffd", value)
        case list():
            return list(map(storable, value))
        case dict():
            return {storable(key): storable(part) for key, part in value.items()}
    return value


class RefuseNulls(MiddlewareMixin):
    """For addresses and forms. The API and the gateway, which take no CSRF token, check their own bodies."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> None:
        if "\0" in request.path:
            raise Http404
        forms = [request.GET] if getattr(view, "csrf_exempt", False) else [request.GET, request.POST]
        if any("\0" in value for form in forms for _, values in form.lists() for value in values):
            raise BadRequest("The request holds a null character.")
