"""Buttons that choose a project's Label Studio."""

from django.http import HttpRequest
from django.views.decorators.debug import sensitive_post_parameters

from annotation.core.access import require_site_admin, user_of
from annotation.core.views import project_button
from annotation.models import Project
from annotation.studio.own.services import studio_connect, studio_disconnect
from annotation.studio.sync import sync_request


@sensitive_post_parameters("token")
@project_button()
def connect(request: HttpRequest, project: Project) -> str:
    require_site_admin(user_of(request))
    given = {name: request.POST.get(name, "") for name in ("url", "token", "site_url")}
    studio_connect(project, **given, teaches_topics="teaches_topics" in request.POST, send=True)
    return "Connected. The first sentences are on their way."


@project_button()
def disconnect(request: HttpRequest, project: Project) -> str:
    require_site_admin(user_of(request))
    studio_disconnect(project, force="force" in request.POST)
    return "The project is labelled in the built-in Label Studio again."


@project_button()
def sync(request: HttpRequest, project: Project) -> str:
    sync_request(project)
    return "Every task is being compared with Label Studio's copy."
