"""The checks in front of every gateway route.

Label Studio's free edition has no roles, so nothing is forwarded as it came: each route is listed, its ids are looked
up in our own records, and its request is built anew.
"""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt

from annotation.core.access import project_for, projects_of, user_of
from annotation.errors import RefusedError
from annotation.models import Kind, Project, Role, Task
from annotation.studio.client import StudioDownError

Route = Callable[..., Any]

TOPIC_STREAMS = 1_000_000_000
"""The editor names nothing but its project when it calls, so to it a project's topics are a project of their own."""


class Stream(NamedTuple):
    """A project's tasks of one kind."""

    project: Project
    kind: str

    @property
    def number(self) -> int:
        return self.project.pk + (TOPIC_STREAMS if self.kind == Kind.TOPIC else 0)


def stream_numbered(request: HttpRequest, number: int) -> Stream:
    kind, pk = (Kind.TOPIC, number - TOPIC_STREAMS) if number > TOPIC_STREAMS else (Kind.ENTITY, number)
    return Stream(project_for(user_of(request), Role.ANNOTATOR, pk=pk), kind)


def refusal(status: int, message: str) -> JsonResponse:
    return JsonResponse({"status_code": status, "detail": message}, status=status)


def editor_call(**routes: Route) -> Callable[..., HttpResponse]:
    """A view for the editor's calls, from functions by HTTP method that return what is to be sent as JSON."""

    @csrf_exempt
    @login_not_required
    @wraps(next(iter(routes.values())))
    def view(request: HttpRequest, **ids: int) -> HttpResponse:
        if not request.user.is_authenticated:
            return refusal(401, "Log in to LexiScan again.")
        route = routes.get((request.method or "").lower())
        # The editor sends no CSRF token. Browsers name the origin of every write, which serves as well.
        own_origin = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
        if route is None or (request.method != "GET" and not own_origin):
            return refusal(403, "This is not allowed.")
        try:
            answer = route(request, **ids)
        except (Http404, PermissionDenied):
            return refusal(403, "This is not yours to see or change.")
        except StudioDownError as error:
            return refusal(503, str(error))
        except (BadRequest, RefusedError) as error:
            return refusal(400, str(error))
        return answer if isinstance(answer, HttpResponse) else JsonResponse(answer, safe=False)

    return view


def body_of(request: HttpRequest) -> dict[str, Any]:
    try:
        body = json.loads(request.body)
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()  # Python reads more than it can pass on
    except (ValueError, RecursionError) as error:
        raise BadRequest("The request is not JSON.") from error
    if not isinstance(body, dict):
        raise BadRequest("The request is not a JSON object.")
    return body


def number_in_query(request: HttpRequest, name: str) -> int:
    try:
        return int(request.GET[name])
    except (KeyError, ValueError) as error:
        raise BadRequest(f"The request names no {name}.") from error


def own_stream(request: HttpRequest, number: int | None = None) -> Stream:
    stream = stream_numbered(request, number or number_in_query(request, "project"))
    _labelled_here(stream.project)
    return stream


def _labelled_here(project: Project) -> None:
    if hasattr(project, "own_studio"):
        raise RefusedError("This project is now labelled in your team's own Label Studio. Reload the page.")


def own_task(request: HttpRequest, **lookup: Any) -> Task:
    user = user_of(request)
    tasks = Task.objects.filter(assignee=user, project__in=projects_of(user))
    task = get_object_or_404(tasks.select_related("project__own_studio"), **lookup)
    _labelled_here(task.project)
    return task
