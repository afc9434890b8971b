"""Projects and their labels."""

import re
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotation.activity.log import Action, activity_record
from annotation.errors import RefusedError
from annotation.models import Kind, Label, LabelSet, Member, Project, Role
from annotation.review.cases import cases_refresh

DEFAULT_DEFINITIONS = {
    "PARTY": "The full name of a person or organisation that enters into the contract, without its role.",
    "EDATE": "The date on which the contract takes effect or, if it names none, the date on which it is made.",
    "TDATE": "The date on which the contract ends or expires.",
    "TERM": "How long the contract lasts, such as two (2) years.",
    "MONEY": "An amount of money, with its currency.",
    "JUR": "The place whose law governs the contract or whose courts hear its disputes.",
}
SETTINGS = (
    "guidelines",
    "date_order",
    "double_percent",
    "agreement_threshold",
    "audit_percent",
    "retrain_after",
    "retrain_hours",
    "batch_size",
    "use_starter",
)
MAX_LABELS = 50


def save_checked(row: Project | Label) -> None:
    try:
        row.full_clean(exclude=["studio_id", "studio_cursor"])
    except ValidationError as error:
        raise RefusedError(" ".join(f"{name}: {' '.join(why)}" for name, why in error.message_dict.items())) from error
    try:
        row.save()
    except IntegrityError as error:
        raise RefusedError(f"Someone else has just made {row}.") from error


@transaction.atomic
def project_create(*, name: str, owner: User | None = None, labels: Iterable[str] = (), **settings: Any) -> Project:
    slug = slugify(name, allow_unicode=True)
    if not slug:
        raise RefusedError("A project's name needs at least one letter or digit.")
    if Project.objects.filter(slug=slug).exists():
        raise RefusedError(f"There is already a project called {slug}.")
    project = Project(name=name.strip(), slug=slug, **settings)
    save_checked(project)
    activity_record(project, Action.SETTINGS, "Created the project.")
    for label in list(labels) or DEFAULT_DEFINITIONS:
        _label_save(project, name=label)
    if owner:
        Member.objects.create(project=project, user=owner, role=Role.ADMIN)
    return project


def project_lock(project: Project) -> Project:
    """Inside a transaction: the project as it is now, with every other writer that calls this kept waiting."""
    if locked := Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first():
        return locked
    raise RefusedError("The project has been deleted.")


@transaction.atomic
def project_update(project: Project, **settings: Any) -> Project:
    project = project_lock(project)
    changed = {name: value for name, value in settings.items() if getattr(project, name) != value}
    for name, value in changed.items():
        setattr(project, name, value)
    save_checked(project)
    if changed:
        # Guidelines often quote contracts.
        said = (name if name == "guidelines" else f"{_title_of(name)} to {value!r}" for name, value in changed.items())
        activity_record(project, Action.SETTINGS, f"Changed {'; '.join(said)}.")
    return project


def _title_of(setting: str) -> str:
    return str(next(field.verbose_name for field in Project._meta.fields if field.name == setting))


def project_named(name: str) -> Project:
    project = Project.objects.filter(slug=slugify(name, allow_unicode=True)).first()
    if project is None:
        known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none yet"
        raise RefusedError(f"There is no project called {name}. Projects: {known}.")
    return project


def label_name(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip()).upper()


@transaction.atomic
def label_add(project: Project, *, name: str, definition: str = "") -> Label:
    """Add an entity label, or bring back a retired one. "notice period" becomes NOTICE_PERIOD."""
    label = _label_save(project_lock(project), name=name, definition=definition)
    activity_record(project, Action.LABELS, f"Added the label {label.name}.")
    return label


def _label_save(project: Project, *, name: str, definition: str = "") -> Label:
    name = label_name(name)
    if not re.fullmatch(r"[^\W\d_]\w*", name):
        raise RefusedError("A label's name starts with a letter and holds only letters, digits and spaces.")
    label = project.labels.filter(kind=Kind.ENTITY, name=name).first() or Label(project=project, name=name)
    others = [other for other in project.entity_labels() if other.name != name]
    if len(others) >= MAX_LABELS:
        raise RefusedError(f"A project can have at most {MAX_LABELS} labels.")
    if any(other.title == label.title for other in others):
        raise RefusedError(f"There is already a label shown as {label.title}.")
    returning, label.retired = label.retired, False
    label.definition = definition or label.definition or DEFAULT_DEFINITIONS.get(name, "")
    save_checked(label)
    if returning:
        cases_refresh(project)
    return label


@transaction.atomic
def label_define(label: Label, definition: str) -> Label:
    label.definition = definition.replace("\r\n", "\n").strip()
    save_checked(label)
    activity_record(label.project, Action.LABELS, f"Changed the definition of the label {label.name}.")
    return label


@transaction.atomic
def label_retire(label: Label) -> None:
    if project_lock(label.project).label_names() == [label.name]:
        raise RefusedError("A project needs at least one label.")
    label.retired = True
    label.save()
    cases_refresh(label.project)
    activity_record(label.project, Action.LABELS, f"Retired the label {label.name}.")


def label_set_of(project: Project, names: Iterable[str]) -> LabelSet:
    ordered = sorted(names)
    return project.label_sets.filter(names=ordered).first() or project.label_sets.create(names=ordered)
