"""Finds a project's labels and topics, and the sets of them that answers looked for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from django.shortcuts import get_object_or_404

from annotation.errors import RefusedError
from annotation.models import Kind, Label, LabelSet, Project


def label_name(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip()).upper()


def label_set_of(project: Project, names: Iterable[str]) -> LabelSet:
    ordered = sorted(names)
    return project.label_sets.filter(names=ordered).first() or project.label_sets.create(names=ordered)


def topics_of(project: Project) -> list[Label]:
    return list(project.labels.topics().select_related("details"))


def topic_names(project: Project) -> list[str]:
    return list(project.labels.topics().values_list("name", flat=True))


def label_sets_within(project: Project, names: Iterable[str]) -> dict[int, frozenset[str]]:
    in_use = frozenset(names)
    return {pk: in_use.intersection(offered) for pk, offered in project.label_sets.values_list("pk", "names")}


def topic_or_404(project: Project, pk: int) -> Label:
    return get_object_or_404(project.labels.topics().select_related("details"), pk=pk)


def tidied(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFC", typed).split())


def topic_key(name: str) -> str:
    """The same however the name is typed: "change-of-control" is Change Of Control."""
    return "".join(letter for letter in tidied(name).casefold() if letter not in " -_")


def topic_find(project: Project, name: str) -> Label | None:
    topics = project.labels.filter(kind=Kind.TOPIC).select_related("details")
    known = {topic_key(topic.title): topic for topic in topics} | {topic_key(topic.name): topic for topic in topics}
    return known.get(topic_key(name))


def topic_named(project: Project, name: str) -> Label:
    topic = topic_find(project, name)
    if topic is None or topic.retired:
        known = ", ".join(topic.title for topic in topics_of(project)) or "none yet"
        raise RefusedError(f"The project has no topic {name[:60]}. Its topics: {known}.")
    return topic


def in_focus(topics: Sequence[Label]) -> list[Label]:
    return [topic for topic in topics if topic.details.focus] or list(topics)
