from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, include, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView

from annotation.studio.gateway import context, page, stream
from annotation.studio.gateway.context import fixed
from annotation.studio.gateway.guard import Route, editor_call, refusal

NO_TASKS = {"tasks": [], "total": 0, "total_annotations": 0, "total_predictions": 0}
# The editor drops whatever part of a task has no column.
COLUMNS = {"columns": [{"id": "data", "title": "data", "type": "List", "target": "tasks", "children": []}]}
CALLS: dict[str, dict[str, Route]] = {
    "version": {"get": context.version},
    "current-user/whoami": {"get": context.whoami},
    "projects/<int:project_id>": {"get": context.project_details},
    "projects/<int:project_id>/label-stream-history": {"get": context.history},
    "dm/project": {"get": context.project_details},
    "dm/views": {"get": context.views},
    "dm/columns": {"get": fixed(COLUMNS)},
    "dm/actions": {"get": fixed([]), "post": stream.next_task},
    "ml": {"get": fixed([])},
    "users": {"get": fixed([])},
    "label_links": {"get": fixed({"count": 0, "results": []})},
    "tasks": {"get": fixed(NO_TASKS)},
    "tasks/<int:task_id>": {"get": stream.earlier_task},
    "tasks/<int:task_id>/annotations": {"post": stream.answer_submit},
    "tasks/<int:task_id>/drafts": {"post": stream.draft_create},
    "tasks/<int:task_id>/annotations/<int:annotation_id>/drafts": {"post": stream.draft_create},
    "annotations/<int:annotation_id>": {"patch": stream.answer_revise, "delete": stream.skip_withdraw},
    "drafts/<int:draft_id>": {"patch": stream.draft_revise, "delete": stream.draft_delete},
}


@csrf_exempt
def refuse(request: HttpRequest) -> HttpResponse:
    return refusal(403, "This part of Label Studio is not open through LexiScan.")


def either_ending(route: str, view: Callable[..., HttpResponse]) -> list[URLPattern]:
    return [path(route, view), path(f"{route}/", view)]


under_studio = [
    path("projects/<int:project_id>/data", page.labelling_page, name="label"),
    path("projects/<int:project_id>/topics", page.topics_page, name="label-topics"),
    path("", RedirectView.as_view(pattern_name="projects")),
    re_path(r"^(?P<path>(?:react-app|static/(?:fonts|images|js))/[\w./@-]+)$", page.editor_file),
    *(pattern for route, methods in CALLS.items() for pattern in either_ending(f"api/{route}", editor_call(**methods))),
    re_path("", refuse),
]
pages = [
    path("studio/", include(under_studio)),
    # The editor asks for these two outside its own path.
    re_path(r"^(?P<path>static/fonts/Figtree-\w+\.ttf)$", page.editor_file),
    path("sw.js", lambda request: HttpResponse(content_type="text/javascript")),
]
