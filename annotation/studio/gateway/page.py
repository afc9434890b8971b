"""Label Studio's page and the files that it loads."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from annotation.core.access import project_for, user_of
from annotation.models import Kind, Role
from annotation.studio.client import StudioDownError, studio
from annotation.studio.embedded import STAND_IN_URL
from annotation.studio.gateway.guard import Stream, stream_numbered
from annotation.studio.gateway.stream import screen_labels
from annotation.studio.mirror import project_mirror

# The editor needs inline scripts and styles. What matters is that it can reach no other host.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


@require_safe
def labelling_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project, kind = stream_numbered(request, project_id)
    if hasattr(project, "own_studio"):
        return render(request, "annotation/label_elsewhere.html", {"project": project})
    if request.GET.get("labeling") != "1":
        return redirect(f"{request.path}?labeling=1")
    try:
        with studio() as connection:
            page = connection.page(f"/projects/{project_mirror(connection, project)['id']}/data/").text
    except StudioDownError as error:
        return render(request, "message.html", {"title": "Labelling is not available", "text": error}, status=503)
    shown = {"project": project, "kind": kind, "labels": screen_labels(project, kind)}
    bar = render_to_string("annotation/studio_bar.html", shown, request)
    page = page.replace(STAND_IN_URL, request.build_absolute_uri("/studio")).replace("<body>", f"<body>{bar}", 1)
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})


@require_safe
def topics_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for(user_of(request), Role.ANNOTATOR, pk=project_id)
    return redirect("label", Stream(project, Kind.TOPIC).number)


@require_safe
def editor_file(request: HttpRequest, path: str) -> HttpResponse:
    if ".." in path:
        raise Http404
    try:
        with studio() as connection:
            file = connection.http.get(f"/{path}")
    except StudioDownError:
        return HttpResponse(status=503)
    if not file.is_success:
        raise Http404
    headers = {"Content-Type": file.headers["Content-Type"], "Cache-Control": "private, max-age=86400"}
    return HttpResponse(file.content, headers=headers)
