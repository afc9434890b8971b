"""A model has two roles: the newest chooses and prefills tasks, and only the promoted one makes records."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.errors import RefusedError
from annotation.models import Project
from annotation.projects.services import project_lock
from training.models import ModelVersion


def newest_version(project: Project) -> ModelVersion | None:
    return project.versions.first()


def promoted_version(project: Project) -> ModelVersion | None:
    promotion = project.promotions.select_related("version__project").first()
    return promotion.version if promotion else None


def version_named(project: Project, name: str) -> ModelVersion:
    """`name` is a number, a full name such as `deals-3`, or `latest`."""
    number = name.removeprefix(f"{project.slug}-")
    if name == "latest":
        version = project.versions.first()
    else:
        version = project.versions.filter(number=int(number)).first() if number.isdecimal() else None
    if version is None:
        last = project.versions.first()
        advice = f"Its latest is {last.number}." if last else "It has none yet: train one first."
        raise RefusedError(f"The project {project.slug} has no version {name}. {advice}")
    return version


@transaction.atomic
def model_promote(version: ModelVersion, *, by: User | None = None) -> None:
    project = project_lock(version.project)
    if promoted_version(project) != version:
        project.promotions.create(version=version, by=by)
