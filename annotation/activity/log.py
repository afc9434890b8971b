"""The activity log. Services write to it, so that no interface can forget to."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from annotation.models import Project
from annotation.models.activity import Action, Activity, Interface
from lexiscan.site.middleware import View

__all__ = [
    "Action",
    "Interface",
    "acting_through",
    "activity_record",
    "current_page_request",
    "current_request",
    "note_actor",
]

_acting: ContextVar[tuple[Interface, HttpRequest | None]] = ContextVar("acting", default=(Interface.AUTOMATIC, None))


def activity_record(project: Project | None, action: Action, summary: str, *, by: User | None = None) -> None:
    """Note what was just done. Unless `by` says otherwise, it was done by whoever sent the current request."""
    interface, request = _acting.get()
    user = by or getattr(request, "user", None)
    Activity.objects.create(
        project=project,
        project_name=project.name if project else "",
        username=user.username if user else "",
        interface=interface,
        action=action,
        summary=summary,
    )


def current_request() -> HttpRequest | None:
    """The request being served, if any."""
    return _acting.get()[1]


def current_page_request() -> HttpRequest | None:
    """The request being served, unless it is a call to the API."""
    interface, request = _acting.get()
    return request if interface == Interface.PAGE else None


@contextmanager
def acting_through(interface: Interface, request: HttpRequest | None = None) -> Iterator[None]:
    before = _acting.set((interface, request))
    try:
        yield
    finally:
        _acting.reset(before)


def note_actor(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        with acting_through(Interface.API if request.path.startswith("/api/v1/") else Interface.PAGE, request):
            return get_response(request)

    return middleware
