"""Projects and their labels."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import slugify

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock, save_checked
from annotation.errors import RefusedError
from annotation.labelling.cases import cases_refresh
from annotation.labelling.catalogue import DUE_DILIGENCE, catalogue
from annotation.labelling.labels import label_name, tidied
from annotation.models import Kind, Label, Member, Project, Role
from annotation.models.activity import Action
from annotation.models.projects import TopicDetails
from lexiscan.values.text import squeeze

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
MAX_CHOICES = 20
LONGEST_CHOICE = 80


@transaction.atomic
def project_create(*, name: str, owner: User | None = None, labels: Iterable[str] = (), **settings: Any) -> Project:
    """Create a project with its labels and the usual topics."""
    project = Project(name=name.strip(), slug=_free_slug(name), **settings)
    save_checked(project)
    activity_record(project, Action.SETTINGS, "Created the project.")
    for label in list(labels) or DEFAULT_DEFINITIONS:
        _label_save(project, name=label)
    topics_begin(project)
    if owner:
        Member.objects.create(project=project, user=owner, role=Role.ADMIN)
    return project


@transaction.atomic
def project_update(project: Project, **settings: Any) -> Project:
    """Change a project's name or settings. Its address stays as it is."""
    project = project_lock(project)
    changed = {name: value for name, value in settings.items() if getattr(project, name) != value}
    if "name" in changed:
        _free_slug(changed["name"], renaming=project)
    for name, value in changed.items():
        setattr(project, name, value)
    save_checked(project)
    if changed:
        # Guidelines often quote contracts.
        said = (name if name == "guidelines" else f"{_title_of(name)} to {value!r}" for name, value in changed.items())
        activity_record(project, Action.SETTINGS, f"Changed {'; '.join(said)}.")
    return project


def _free_slug(name: str, *, renaming: Project | None = None) -> str:
    """The name as an address. Refuses one that another project has as its name or address, however it is spelt."""
    slug = slugify(name, allow_unicode=True)
    if not slug:
        raise RefusedError("A project's name needs at least one letter or digit.")
    for other in Project.objects.only("name", "slug"):
        if other != renaming and slug in (other.slug, slugify(other.name, allow_unicode=True)):
            raise RefusedError(f"There is already a project called {slug}.")
    return slug


def _title_of(setting: str) -> str:
    return str(next(field.verbose_name for field in Project._meta.fields if field.name == setting))


class FieldDetails(TypedDict, total=False):
    """What makes a label a typed field. None, or a missing key, leaves that part as it is."""

    type: str | None
    single: bool | None
    choices: Sequence[str] | None


@transaction.atomic
def label_add(project: Project, *, name: str, definition: str = "", **details: Unpack[FieldDetails]) -> Label:
    """Add an entity label, or change or bring back the one of that name. "notice period" becomes NOTICE_PERIOD."""
    label = _label_save(project_lock(project), name=name, definition=definition, **details)
    activity_record(project, Action.LABELS, f"Added the label {label.name}.")
    return label


def _label_save(project: Project, *, name: str, definition: str = "", **details: Unpack[FieldDetails]) -> Label:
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
    _describe(label, details)
    save_checked(label)
    if returning:
        cases_refresh(project)
    return label


def _describe(label: Label, details: FieldDetails) -> None:
    field = label.field
    type_, single, choices = details.get("type") or field.type, details.get("single"), details.get("choices")
    if not label.is_own:
        if type_ != field.type or single not in (None, field.single) or choices:
            raise RefusedError(f"{label.name} is built in ({label.type_in_words}). Give your field another name.")
        return
    answers = [tidied(answer) for answer in (label.choices if choices is None else choices) if squeeze(answer)]
    if choices and answers and type_ != "choice":
        raise RefusedError("Only a field of the type “choice” has choices.")
    if type_ == "choice" and answers:
        if not 2 <= len(answers) <= MAX_CHOICES or any(len(answer) > LONGEST_CHOICE for answer in answers):
            raise RefusedError(f"Give 2 to {MAX_CHOICES} choices, each of at most {LONGEST_CHOICE} characters.")
        if len(set(map(squeeze, answers))) < len(answers):
            raise RefusedError("Two of the choices differ only in case or punctuation.")
    # A question has one answer unless its author says otherwise.
    label.single = (label.single or (type_ == "choice" != label.type)) if single is None else single
    label.type, label.choices = type_, answers if type_ == "choice" else []


@transaction.atomic
def label_define(label: Label, definition: str, **details: Unpack[FieldDetails]) -> Label:
    """Change what a label means and, for an own field, how its values are read."""
    label.definition = definition.replace("\r\n", "\n").strip()
    _describe(label, details)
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


def topics_begin(project: Project) -> None:
    """A new project looks for the usual due-diligence clauses."""
    known = catalogue()
    topics = [Label(project=project, kind=Kind.TOPIC, name=name, definition=known[name]) for name in DUE_DILIGENCE]
    TopicDetails.objects.bulk_create(TopicDetails(topic=topic) for topic in Label.objects.bulk_create(topics))
