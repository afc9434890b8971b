"""Brings Label Studio and our database together. Every step can be repeated, so a kill at any point costs nothing.

Behind the gateway, answers are stored here first and this copies them to Label Studio. With a team's own Label Studio,
it is the only way in and out.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.job_table import AnnotationJob
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue
from annotation.models import Job, OwnStudio, Project, Task, TaskState
from annotation.studio.client import Studio, studio
from annotation.studio.copies import PAGE_SIZE, copies_list
from annotation.studio.embedded import studio_url
from annotation.studio.mirror import copy_current, copy_owner, project_mirror, tasks_mirrored, tasks_push
from annotation.studio.own.handover import overtaken_reorder, tasks_hand_over
from annotation.studio.own.people import accounts_in
from annotation.studio.own.webhooks import webhook_set
from annotation.studio.pulling import page_pull

SYNC_EVERY = timedelta(minutes=1)
CHECK_ALL_EVERY = timedelta(hours=6)
# A change is stamped before it is committed, so a pull looks back a little.
LOOK_BACK = timedelta(minutes=2)


@dataclass
class Pull:
    news: int = 0
    copies: set[tuple[int, str]] = field(default_factory=set)
    """The id and key of each that was seen."""


def own_studio_of(project: Project) -> OwnStudio | None:
    return OwnStudio.objects.filter(project=project).first()


@transaction.atomic
def sync_request(project: Project, *, send: bool = True) -> Job:
    """Queue a sync that someone asked for. It compares every task, not only those that changed."""
    job = job_enqueue(project, AnnotationJob.SYNC, send=send)
    job.options = {"check_all": True}
    job.save(update_fields=["options"])
    return job


def sync_poll() -> None:
    now = timezone.now()
    due = Q(own_studio__isnull=False)
    if studio_url() is not None:
        due |= Q(Exists(Task.objects.filter(project=OuterRef("pk"), studio_behind=True)))
        due |= Q(studio_id__isnull=False) & ~Q(studio_checked_at__gt=now - CHECK_ALL_EVERY)
    lately = Job.objects.filter(project=OuterRef("pk"), kind=AnnotationJob.SYNC, created_at__gt=now - SYNC_EVERY)
    for project in Project.objects.filter(due, ~Exists(lately)):
        job_enqueue(project, AnnotationJob.SYNC)


def project_pull(
    connection: Studio,
    project: Project,
    *,
    since: datetime | None = None,
    after_id: int = 0,
    after_loss: bool = False,
    on_page: Callable[[int], None] | None = None,
) -> Pull:
    pull = Pull()
    for page in copies_list(connection, project, since=since, after_id=after_id):
        pull.news += page_pull(connection, project, page, after_loss=after_loss)
        pull.copies |= {(copy["id"], str(copy["data"].get("key"))) for copy in page}
        if on_page:
            on_page(len(pull.copies))
    return pull


def sync_job(context: JobContext) -> dict[str, object]:
    project, own = context.job.project, own_studio_of(context.job.project)
    with studio(own) as connection:
        began = connection.now()
        pulled, checked_all = _pull_changes(context, connection, project)
        accounts = accounts_in(connection) if own else {}
        if own:
            tasks_hand_over(project, people=len(accounts))
        pushed = _push_missing(context, connection, project, accounts)
        if pushed:
            pulled += project_pull(connection, project, after_id=min(pushed) - 1).news
        if own := own_studio_of(project) if own else None:
            overtaken_reorder(connection, project, own)
            if checked_all:
                webhook_set(connection, project, own)
    done = {"studio_cursor": began} | ({"studio_checked_at": context.job.started_at} if checked_all else {})
    Project.objects.filter(pk=project.pk, studio_id=project.studio_id).update(**done)
    message = f"Fetched {pulled} new or changed answers, and sent {len(pushed)} tasks."
    return {"pulled": pulled, "restored": len(pushed), "message": message}


def _pull_changes(context: JobContext, connection: Studio, project: Project) -> tuple[int, bool]:
    """Returns how many answers were news, and whether every task was compared."""
    linked = tasks_mirrored(connection, project).exclude(studio_id=None)
    expected = linked.values("studio_id").distinct().count()
    held = project_mirror(connection, project)["task_number"]
    checked = project.studio_checked_at and project.studio_checked_at > timezone.now() - CHECK_ALL_EVERY
    # A deleted task leaves no trace but in the count.
    if checked and project.studio_cursor and held >= expected and not context.job.options.get("check_all"):
        return project_pull(connection, project, since=project.studio_cursor - LOOK_BACK).news, False
    before = list(linked.values_list("studio_id", "key", "pk"))
    # People may have answered since a loss, which hides it on their tasks. Nobody labels in the built-in one.
    after_loss = connection.own and held < expected
    pull = project_pull(
        connection, project, after_loss=after_loss, on_page=lambda done: context.report(done / max(held, done))
    )
    present = {studio_id for studio_id, key, _ in before if (studio_id, str(key)) in pull.copies}
    # Tasks that share a copy stand or fall with the one whose key it has; behind the gateway none do.
    lost = [
        (studio_id, pk)
        for studio_id, key, pk in before
        if (studio_id not in present if connection.own else (studio_id, str(key)) not in pull.copies)
    ]
    for chunk in (lost[first : first + PAGE_SIZE] for first in range(0, len(lost), PAGE_SIZE)):
        studio_ids, pks = zip(*chunk, strict=True)
        linked.filter(studio_id__in=studio_ids, pk__in=pks).update(studio_id=None)
    return pull.news, True


def _push_missing(context: JobContext, connection: Studio, project: Project, accounts: dict[str, int]) -> list[int]:
    missing = tasks_mirrored(connection, project).filter(studio_id=None)
    if not (connection.own or context.job.options.get("check_all")):
        missing = missing.exclude(state=TaskState.OPEN, studio_behind=False)  # it will be answered in a moment
    for task in tasks_mirrored(connection, project).filter(studio_behind=True).exclude(studio_id=None):
        copy_current(connection, task)  # removes the outdated copy
    sentences = sorted(set(missing.values_list("sentence_id", flat=True)))
    pushed = []
    for first in range(0, len(sentences), PAGE_SIZE):
        context.report(first / len(sentences), "Sending tasks")
        chunk = missing.filter(sentence__in=sentences[first : first + PAGE_SIZE]).select_related("sentence")
        by_copy = groupby(chunk.order_by("sentence_id", "question", "turn"), partial(copy_owner, connection))
        if groups := [list(group) for _, group in by_copy]:
            pushed += tasks_push(connection, project, groups, accounts)
    return pushed
