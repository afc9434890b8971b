"""The page of a project's models."""

from typing import Any

from django.http import HttpRequest

from annotation.models import Project
from annotation.projects.access import user_of
from annotation.web.base import project_button, project_page
from training.records.services import Recipe
from training.registry.services import model_promote, version_named
from training.runs.triggers import training_request


@project_page("training/versions.html")
def versions(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"versions": project.versions.select_related("run__snapshot"), "recipe": Recipe.of(project)}


@project_button()
def train(request: HttpRequest, project: Project) -> str:
    training_request(project, trigger="button")
    return "Training is queued."


@project_button()
def promote(request: HttpRequest, project: Project, number: int) -> str:
    version = version_named(project, str(number))
    model_promote(version, by=user_of(request))
    return f"New records now come from version {version.number}."
