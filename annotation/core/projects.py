"""Finding, locking and saving a project, for every feature."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils.text import slugify

from annotation.errors import RefusedError
from annotation.models import Label, Project


def save_checked(row: Project | Label) -> None:
    try:
        row.full_clean(exclude=["studio_id", "studio_cursor"])
    except ValidationError as error:
        raise RefusedError(" ".join(f"{name}: {' '.join(why)}" for name, why in error.message_dict.items())) from error
    try:
        row.save()
    except IntegrityError as error:
        raise RefusedError(f"Someone else has just made {row}.") from error


def project_lock(project: Project) -> Project:
    """Inside a transaction: the project as it is now, with every other writer that calls this kept waiting."""
    if locked := Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first():
        return locked
    raise RefusedError("The project has been deleted.")


def project_named(name: str) -> Project:
    project = Project.objects.filter(slug=slugify(name, allow_unicode=True)).first()
    if project is None:
        known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none yet"
        raise RefusedError(f"There is no project called {name}. Projects: {known}.")
    return project
