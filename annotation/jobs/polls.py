"""Calls a project's polls when it has changed, so that an idle project costs nothing.

A request or a command has changed the projects that it loaded, if it wrote to the database at all. A job has changed
its own. No service has to announce a change, and an hourly call makes up for one that a crash hid.
"""

import logging
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django import db
from django.db.models import F, Q
from django.db.models.signals import post_init, post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.job_registry import PROJECT_POLLS
from annotation.jobs.outages import outage_behind
from annotation.models import Project
from annotation.models.jobs import PollSchedule
from lexiscan.site.middleware import View

logger = logging.getLogger(__name__)

AT_LEAST_EVERY = timedelta(hours=1)
AT_MOST_EVERY = timedelta(seconds=1.5)
RETRY_AFTER = timedelta(minutes=1)
PROJECTS_AT_ONCE = 10
# Noting that a session or a token was used changes no project.
WRITE = re.compile(r'\s*(INSERT|UPDATE|DELETE)\b(?![ A-Z]+"(django_session|annotation_apitoken)")')

_loaded: ContextVar[set[int] | None] = ContextVar("loaded_projects", default=None)


def poll_again(project: Project, at: datetime) -> None:
    """Have the project's polls called at this time, for a poll that waits for the clock."""
    PollSchedule.objects.filter(project=project, due_at__gt=at).update(due_at=at)


def is_resting(project: Project, until: datetime) -> bool:
    """Whether a poll must still wait. If so, it is called again when the wait is over."""
    resting = timezone.now() < until
    if resting:
        poll_again(project, until)
    return resting


def projects_changed(project_ids: Collection[int]) -> None:
    """Make these projects' polls due. The change itself is stored, so a failure here must not be reported as its."""
    now = timezone.now()
    later = PollSchedule.objects.filter(project__in=project_ids, due_at__gt=now)
    with suppress(db.Error):
        if later.exists():  # which needs no turn at SQLite's one writer
            later.update(due_at=now)


@receiver([post_init, post_save], sender=Project)
def _note_project(instance: Project, **_: Any) -> None:
    if (loaded := _loaded.get()) is not None and instance.pk:
        loaded.add(instance.pk)


@contextmanager
def noting_changes() -> Iterator[None]:
    """Around a request or a command: afterwards, make the polls of the projects that it changed due."""
    loaded: set[int] = set()
    wrote = False

    def note_write(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        nonlocal wrote
        wrote = wrote or bool(WRITE.match(str(sql)))
        return execute(sql, *rest)

    before = _loaded.set(loaded)
    try:
        with db.connection.execute_wrapper(note_write):
            yield
    finally:
        _loaded.reset(before)
        if wrote and loaded:
            projects_changed(loaded)


def note_changes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        with noting_changes():
            return get_response(request)

    return middleware


def polls_reset() -> None:
    """Have every project polled once, behind those that change. A new release may see new work in them."""
    PollSchedule.objects.all().delete()


def projects_poll() -> bool:
    """Poll the next few projects that are due. False means that there were none."""
    now = timezone.now()
    due = Q(poll_schedule=None) | Q(poll_schedule__due_at__lte=now, poll_schedule__polled_at__lte=now - AT_MOST_EVERY)
    first = F("poll_schedule__due_at").asc(nulls_last=True)
    project_ids = list(Project.objects.filter(due).order_by(first).values_list("pk", flat=True)[:PROJECTS_AT_ONCE])
    for project_id in project_ids:
        _attempt(partial(_project_poll, project_id), "A project's polls")
    return bool(project_ids)


def _project_poll(project_id: int) -> None:
    # First, so that a change during the polls makes them due again. Spread out, so that no hour has a rush.
    now = timezone.now()
    times = {"polled_at": now, "due_at": now + AT_LEAST_EVERY * (1 - project_id % 100 / 400)}
    PollSchedule.objects.update_or_create(project_id=project_id, defaults=times)
    for project in Project.objects.filter(pk=project_id):
        for path in PROJECT_POLLS:
            if not _attempt(partial(_poll, path, project), f"{path} in project {project_id}"):
                poll_again(project, now + RETRY_AFTER)


def _poll(path: str, project: Project) -> None:
    import_string(path)(project)


def _attempt(step: Callable[[], None], name: str) -> bool:
    """A fault stops nothing else. An outage of the database stops everything, until the scheduler's next turn."""
    try:
        step()
    except Exception as error:
        if isinstance(error, db.Error) and outage_behind(error):
            raise
        logger.exception("%s failed, and will be tried again.", name)
        return False
    return True
