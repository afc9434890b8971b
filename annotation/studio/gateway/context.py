"""What the editor asks as it loads. The browser knows projects and tasks by our ids, not by Label Studio's."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from annotation.core.access import user_of
from annotation.models import TaskState
from annotation.studio.client import studio
from annotation.studio.copies import Json
from annotation.studio.gateway.guard import own_stream
from annotation.studio.screen import stream_config

HISTORY = 200


def fixed(answer: Any) -> Callable[[HttpRequest], Any]:
    """Make a view with a fixed answer, for lists that would show colleagues. Refusing them would break the page."""
    return lambda request: answer


def whoami(request: HttpRequest) -> Json:
    user = user_of(request)
    name = user.get_username()
    return {"id": user.pk, "username": name, "first_name": name, "last_name": "", "email": "", "initials": name[:2]}


def version(request: HttpRequest) -> Json:
    with studio() as connection:
        return connection.http.get("/api/version/").raise_for_status().json()


def project_details(request: HttpRequest, project_id: int | None = None) -> Json:
    stream = own_stream(request, project_id)
    config = stream_config(*stream)
    return {
        "id": stream.number,
        "title": "LexiScan",
        "label_config": config,
        "label_config_line": config,
        "config_has_control_tags": True,
        "show_skip_button": True,
        "skip_queue": "REQUEUE_FOR_OTHERS",
        "enable_empty_annotation": True,
        "show_collab_predictions": True,
        "maximum_annotations": 1,
        "is_published": True,
        "task_count": 1,
        "task_number": 1,
    }


def views(request: HttpRequest) -> list[Json]:
    data = {"title": "Tasks", "type": "list", "target": "tasks"}
    return [{"id": 1, "project": own_stream(request).number, "data": data}]


def history(request: HttpRequest, project_id: int) -> list[Json]:
    """The trail for the back button."""
    project, kind = own_stream(request, project_id)
    answered = project.annotations.filter(
        author=user_of(request), kind=kind, current=True, task__state__in=[TaskState.DONE, TaskState.SKIPPED]
    )
    recent = answered.order_by("-task__opened_at").values_list("task_id", flat=True)[:HISTORY]
    return [{"taskId": task_id, "annotationId": task_id} for task_id in reversed(recent)]
