"""Label Studio's copies of our tasks: listing, reading and deleting them."""

import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from annotation.core.storable import storable
from annotation.labelling.answers import Answer, Change
from annotation.models import Project, Task
from annotation.studio.client import Studio

Json = dict[str, Any]

PAGE_SIZE = 500
# One list picks the fields of both tasks and their annotations. Asking for all takes four times as long.
WANTED = (
    *("id", "data", "updated_at", "overlap", "annotations", "result", "was_cancelled", "lead_time"),
    *("completed_by", "updated_by", "parent_annotation", "parent_prediction", "import_id"),
)


def _filter(column: str, operator: str, kind: str, value: object) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}


UNTOUCHED = [
    _filter("total_annotations", "equal", "Number", 0),
    _filter("cancelled_annotations", "equal", "Number", 0),
    _filter("draft_exists", "equal", "Boolean", False),
]


def copies_list(
    studio: Studio, project: Project, *, since: datetime | None = None, after_id: int = 0
) -> Iterator[list[Json]]:
    # Label Studio takes this one spelling of a time.
    stamp = since and since.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    changed = [_filter("updated_at", "greater", "Datetime", stamp)] if stamp else []
    while True:
        # Paging by id, because numbered pages shift while people label.
        filters = {"conjunction": "and", "items": [*changed, _filter("id", "greater", "Number", after_id)]}
        answer = studio.get(
            "/api/tasks/",
            project=project.studio_id,
            page_size=PAGE_SIZE,
            fields="all",
            include=",".join(WANTED),
            resolve_uri=False,
            query=json.dumps({"filters": filters, "ordering": ["tasks:id"]}),
        )
        if page := answer["tasks"]:
            yield page
        if len(page) >= answer["total"] or not page:
            return
        after_id = page[-1]["id"]


def copies_delete(studio: Studio, project: Project, ids: Collection[int], *, only_untouched: bool = False) -> None:
    if not ids:
        return  # Label Studio reads an empty list as every task of the project.
    chosen = {
        "selectedItems": {"all": False, "included": list(ids)},
        "filters": {"conjunction": "and", "items": UNTOUCHED if only_untouched else []},
    }
    action = {"id": "delete_tasks", "project": project.studio_id}
    studio.http.post("/api/dm/actions", params=action, json=chosen).raise_for_status()


def changed_at(copy: Json) -> datetime:
    return max(datetime.fromisoformat(part["updated_at"]) for part in (copy, *copy["annotations"]))


def is_behind(task: Task, copy: Json) -> bool:
    """Whether the copy lacks a change that we stored. The task must have been loaded before the copy."""
    return task.studio_behind or (task.studio_seen_at is not None and changed_at(copy) < task.studio_seen_at)


def change_from(task: Task, annotation: Json, **more: Any) -> Change:
    answer = Answer(
        annotation["id"],
        storable(annotation["result"]),
        annotation["was_cancelled"],
        annotation.get("lead_time"),
        **more,
    )
    return Change(task.pk, answer, datetime.fromisoformat(annotation["updated_at"]))


def change_in(task: Task, copy: Json) -> Change:
    """Read what changed in a Label Studio copy that only the task's assignee answers."""
    if copy["annotations"]:
        return change_from(task, max(copy["annotations"], key=lambda annotation: annotation["id"]))
    return Change(task.pk, None, changed_at(copy))
