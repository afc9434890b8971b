"""Pulls what changed in Label Studio. The gateway stores answers as they pass; this catches what a crash hid."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue
from annotation.models import Job, Project, Task
from annotation.studio.client import Studio, studio
from annotation.studio.embedded import studio_port
from annotation.studio.mirror import Json, project_mirror, task_absorb, tasks_push

SYNC_EVERY = timedelta(minutes=1)
IDLE_SYNC_EVERY = timedelta(hours=6)
ACTIVE_FOR = timedelta(hours=1)
# A change is stamped before it is committed, so a pull looks back a little.
LOOK_BACK = timedelta(minutes=2)
PAGE_SIZE = 500


def sync_poll() -> None:
    if studio_port() is None:
        return
    now = timezone.now()

    def synced_within(period: timedelta) -> Exists:
        return Exists(Job.objects.filter(project=OuterRef("pk"), kind="sync", created_at__gt=now - period))

    active = Exists(Task.objects.filter(project=OuterRef("pk"), opened_at__gt=now - ACTIVE_FOR))
    due = (Q(active) & ~synced_within(SYNC_EVERY)) | ~synced_within(IDLE_SYNC_EVERY)
    for project in Project.objects.exclude(studio_id=None).filter(due):
        job_enqueue(project, "sync")


def sync_job(run: Run) -> dict[str, object]:
    project, began = run.job.project, timezone.now()
    with studio() as connection:
        project_mirror(connection, project)
        pulled = sum(_pull(connection, project, page, began) for page in _changed(connection, project))
        restored = _restore(connection, project)
    Project.objects.filter(pk=project.pk, studio_id=project.studio_id).update(studio_cursor=began)
    message = f"Fetched {pulled} new or changed answers, and put back {restored} tasks."
    return {"pulled": pulled, "restored": restored, "message": message}


def _changed(connection: Studio, project: Project) -> Iterator[list[Json]]:
    since = project.studio_cursor - LOOK_BACK if project.studio_cursor else datetime(2000, 1, 1, tzinfo=UTC)
    # Label Studio takes this one spelling of a time.
    changed = _greater("updated_at", "Datetime", since.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"))
    last_id = 0
    while True:
        # Paging by id, because numbered pages shift while people label.
        filters = {"conjunction": "and", "items": [changed, _greater("id", "Number", last_id)]}
        pager = connection.sdk.tasks.list(
            project=project.studio_id,
            page_size=PAGE_SIZE,
            include="id,data,updated_at,annotations",
            query=json.dumps({"filters": filters, "ordering": ["tasks:id"]}),
        )
        page = [copy.model_dump(mode="json", warnings=False) for copy in pager.items or []]
        yield page
        if len(page) < PAGE_SIZE:
            return
        last_id = page[-1]["id"]


def _greater(column: str, kind: str, value: object) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": "greater", "type": kind, "value": value}


def _pull(connection: Studio, project: Project, page: list[Json], began: datetime) -> int:
    ours = project.tasks.filter(studio_id__in=[copy["id"] for copy in page]).select_related("project")
    tasks = {(task.studio_id, str(task.key)): task for task in ours}
    pulled = 0
    for copy in page:
        if task := tasks.get((copy["id"], copy["data"].get("key"))):
            pulled += task_absorb(task, copy) is not None
        elif datetime.fromisoformat(copy["updated_at"]) < began - LOOK_BACK / 2 and not copy["annotations"]:
            connection.sdk.tasks.delete(copy["id"])  # pushed, but the push was never recorded
    return pulled


def _restore(connection: Studio, project: Project) -> int:
    # A task opened this moment is being pushed by the gateway.
    settled = Q(annotations__current=True) | Q(opened_at__lt=timezone.now() - SYNC_EVERY)
    missing = project.tasks.filter(settled, studio_id=None).distinct().select_related("sentence")
    restored = 0
    while tasks := list(missing[:PAGE_SIZE]):
        tasks_push(connection, project, tasks)
        restored += len(tasks)
    return restored
