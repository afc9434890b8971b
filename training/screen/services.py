"""Setting the screen up, and asking for a run."""

import re
from typing import Any

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, F, Max

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.labelling.labels import label_set_of, topics_of
from annotation.models import Job, Label, Origin, Project
from annotation.models.activity import Action
from training.job_table import TrainingJob
from training.models.screen import LanguageModel, ScreenedPassage, ScreenMode, ScreenVerdict, TopicScreen
from training.screen.prompt import LEAST_EXAMPLES, MOST_EXAMPLES
from training.topics.services import topic_examples

WARNING = "Passages of this project's contracts are sent to this address. Whoever runs it can read and keep them."
ANNOTATOR = "language model "
DETAILS = ("url", "name", "budget", "timeout", "at_once")


def language_model_of(project: Project) -> LanguageModel | None:
    """The project's language model, if one is set up."""
    return LanguageModel.objects.filter(project=project).first()


def _address(given: str) -> str:
    typed, _, query = given.strip().partition("?")
    typed = typed.rstrip("/").removesuffix("/chat/completions")
    try:
        url = httpx.URL(typed)
        plain = url.scheme in ("http", "https") and url.host and not url.userinfo and 0 < (url.port or 1) < 65536
    except (httpx.InvalidURL, UnicodeError):
        plain = False
    if not plain or re.search(r"[\s#]", typed) or not re.fullmatch(r"(?:api-version=[\w.-]+)?", query):
        raise RefusedError(
            "Give an address such as http://localhost:11434/v1, with no name or password in it, "
            "and after a ? only Azure's api-version."
        )
    return f"{typed}?{query}" if query else typed


def open_addresses() -> list[str]:
    """List the addresses that a project's admin may choose. Any other could be a service inside the network."""
    return [url.strip().rstrip("/") for url in settings.LANGUAGE_MODEL_URLS]


@transaction.atomic
def language_model_set(project: Project, *, by: User, key: str | None = None, **details: Any) -> LanguageModel:
    """Set up or change the project's language model.

    Without a new key the stored one stays, unless the address changes: a key is never sent to another.
    """
    model = language_model_of(project_lock(project)) or LanguageModel(project=project)
    details["url"] = _address(details["url"])
    if not by.is_superuser and details["url"] not in open_addresses():
        raise PermissionDenied("Only a site admin can choose or change a language model at this address.")
    if key is not None or details["url"] != model.url:
        details["key"] = (key or "").strip()
        if not re.fullmatch(r"[!-~]{0,4000}", details["key"]):
            raise RefusedError("That is not a key: it has spaces or unusual characters in it.")
    for name, value in details.items():
        setattr(model, name, value)
    model.save(update_fields=details if model.pk else None)  # a running job may be adding to `spent`
    summary = f"Set the language model to {model.name} at {model.url}, with a budget of {model.budget:,} tokens."
    activity_record(project, Action.SETTINGS, summary, by=by)
    return model


def _mode_store(topic: Label, mode: str) -> None:
    """While the screen is off, its answers do not teach the clause model either."""
    TopicScreen.objects.get_or_create(topic=topic)
    TopicScreen.objects.filter(topic=topic).update(mode=mode, changes=F("changes") + 1)
    answers = topic.project.annotations.filter(
        origin=Origin.MODEL, annotator__startswith=ANNOTATOR, label_set=label_set_of(topic.project, [topic.name])
    )
    latest = answers.order_by().values("sentence").annotate(last=Max("pk")).values("last")
    answers.filter(pk__in=latest).update(current=mode != ScreenMode.OFF)
    job_enqueue(topic.project, TrainingJob.SCREEN_APPLY)


@transaction.atomic
def language_model_remove(project: Project) -> None:
    """Turn the screen off for every topic, and forget the address and the key."""
    if not LanguageModel.objects.filter(project=project).delete()[0]:
        raise RefusedError("No language model is set up.")
    for screen in TopicScreen.objects.filter(topic__project=project).exclude(mode=ScreenMode.OFF):
        _mode_store(screen.topic, ScreenMode.OFF)
    activity_record(project, Action.SETTINGS, "Turned the language model off.")


def examples_for(topic: Label) -> list[str]:
    """Choose the examples that a topic's prompt shows."""
    examples = topic_examples(topic, MOST_EXAMPLES)
    if not topic.definition.strip() or len(examples) < LEAST_EXAMPLES:
        raise RefusedError(
            f"{topic.name} needs a definition and at least {LEAST_EXAMPLES} examples. "
            "Type them on the topic's page, or label relevant sentences."
        )
    return examples


def modes_of(project: Project) -> dict[int, str]:
    """Give the screen's mode for each topic that uses it."""
    used = TopicScreen.objects.filter(topic__project=project, topic__retired=False).exclude(mode=ScreenMode.OFF)
    return dict(used.values_list("topic_id", "mode"))


def _require_model(project: Project) -> None:
    if language_model_of(project) is None:
        raise RefusedError("No language model is set up. A site admin can set one up under Due diligence.")


@transaction.atomic
def screen_mode_set(topic: Label, mode: str) -> None:
    """Say how a topic uses the screen."""
    if mode not in ScreenMode.values:
        raise RefusedError(f"The mode must be one of {', '.join(ScreenMode.values)}.")
    if mode == modes_of(project_lock(topic.project)).get(topic.pk, ScreenMode.OFF):
        return
    if mode != ScreenMode.OFF:
        _require_model(topic.project)
        examples_for(topic)
    _mode_store(topic, mode)
    activity_record(topic.project, Action.SETTINGS, f"Set the screen for {topic.name} to {mode}.")


@transaction.atomic
def screen_request(project: Project, *, send: bool = True) -> Job:
    """Ask for a run. It costs money and sends text away, so only a person starts one."""
    _require_model(project)
    if not modes_of(project):
        raise RefusedError("No topic uses the screen yet. Choose how one should.")
    activity_record(project, Action.EXPORT, "Asked for passages to be sent to the language model.")
    return job_enqueue(project, TrainingJob.SCREEN, send=send)


def screen_progress(project: Project) -> list[dict[str, Any]]:
    """For each topic, its mode and how many passages got each verdict."""
    topics, modes = topics_of(project), modes_of(project)
    counted = ScreenedPassage.objects.filter(topic__in=topics).values_list("topic", "verdict").annotate(Count("pk"))
    counts = {(topic, verdict): count for topic, verdict, count in counted}
    return [
        {"topic": topic, "mode": modes.get(topic.pk, ScreenMode.OFF)}
        | {verdict: counts.get((topic.pk, verdict), 0) for verdict in ScreenVerdict.values}
        for topic in topics
    ]
