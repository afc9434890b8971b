"""Takes in a page of Label Studio's tasks, and clears away the copies that should not be there."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.labelling.answers import Change, answers_store, rows_update
from annotation.models import Project, Task, TaskState
from annotation.studio.client import Studio, StudioDownError
from annotation.studio.copies import Json, change_in, copies_delete, is_behind
from annotation.studio.mirror import copy_current, copy_forget, copy_owner, is_news, tasks_mirrored
from annotation.studio.own.handover import overlaps_set
from annotation.studio.own.people import accounts_in, changes_in


def _key_of(copy: Json) -> UUID | None:
    with suppress(ValueError):
        return UUID(str(copy["data"].get("key")))
    return None


def page_pull(studio: Studio, project: Project, page: list[Json], *, after_loss: bool = False) -> int:
    """Returns how many answers were news. `after_loss` of data, an answer that is missing was not deleted."""
    # Asked after the page, so that everyone who answered on it is known.
    accounts = accounts_in(studio) if studio.own else {}
    keys = {copy["id"]: _key_of(copy) for copy in page}
    mirrored = tasks_mirrored(studio, project)
    with transaction.atomic():
        if project_lock(project).studio_id != project.studio_id:
            raise StudioDownError("The project was moved to another Label Studio meanwhile. Nothing is lost.")
        ours = mirrored.in_bulk([key for key in keys.values() if key], field_name="key")
        known = [(ours[key], copy) for copy in page if (key := keys[copy["id"]]) in ours]
        changes = changes_in(known, accounts) if studio.own else _assignees_changes(known)
        missing = {change.task_id for change in changes if after_loss and change.answer is None}
        revisions = answers_store(project, [change for change in changes if change.task_id not in missing])
        linked = list(mirrored.filter(sentence__in=[task.sentence_id for task, _ in known], studio_id__in=keys))
    in_use = {(task.studio_id, copy_owner(studio, task)) for task in linked}
    standing = [(task, copy) for task, copy in known if (copy["id"], copy_owner(studio, task)) in in_use]
    copies = {copy["id"]: copy for _, copy in standing}
    if studio.own:
        overlaps_set(studio, standing)
    # A second copy has given up its answers by now. In a team's own Label Studio, no other work is ever deleted.
    copies_delete(studio, project, [copy["id"] for _, copy in known if copy["id"] not in copies])
    strays = [pk for pk, key in keys.items() if key not in ours and (key or not studio.own)]
    copies_delete(studio, project, strays, only_untouched=studio.own)
    for task in linked:
        if task.pk in missing and task.state != TaskState.OPEN:
            copy_forget(studio, task, delete=True)
        elif task.studio_id in copies and is_behind(task, copies[task.studio_id]):
            copy_current(studio, task)  # looks again, since the page may only be older than the answer
    return len(revisions)


def _assignees_changes(known: Sequence[tuple[Task, Json]]) -> list[Change]:
    """A copy whose push was never recorded is taken up here."""
    adopted = []
    for task, copy in known:
        if task.studio_id is None:
            task.studio_id = copy["id"]
            adopted.append(task)
    rows_update(adopted, ["studio_id"])
    changes = [(task, change_in(task, copy)) for task, copy in known if task.studio_id == copy["id"]]
    return [change for task, change in changes if is_news(task, change)]
