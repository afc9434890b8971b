"""Sorts the annotations on a shared copy into one task for each person who answered."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import starmap

from annotation.exchange.formats.label_studio import is_independent
from annotation.labelling.answers import Change, rows_update
from annotation.labelling.assignment import turn_after
from annotation.models import Task, TaskState
from annotation.studio.client import Studio
from annotation.studio.copies import Json, change_from, changed_at

UNREVIEWED = "It was made from the suggestions in bulk, so nobody looked at it."


def accounts_in(studio: Studio) -> dict[str, int]:
    """Ids by e-mail address, which outlasts a loss of data."""
    return {user["email"]: user["id"] for user in studio.get_all("/api/users/")}


def changes_in(copies: Sequence[tuple[Task, Json]], accounts: dict[str, int]) -> list[Change]:
    """Each copy comes with the task whose key it has. Call with the project's lock."""
    names = {number: name for name, number in accounts.items()}
    turns: dict[tuple[int, int], list[Task]] = defaultdict(list)
    for turn in Task.objects.filter(sentence__in=[task.sentence_id for task, _ in copies]).order_by("turn"):
        turns[turn.question_key].append(turn)
    changed, found = {}, []
    for keyed, copy in copies:
        family = turns[keyed.question_key]
        shared = [task for task in family if task.studio_score is not None]
        answered: dict[int, Json] = {}
        for annotation in sorted(copy["annotations"], key=lambda annotation: annotation["id"]):
            name = _author(annotation, names)
            task = _task_of(annotation, name, shared)
            if task is None:
                task = turn_after(keyed, max(one.turn for one in family), reason=keyed.reason)
                task.state, task.studio_score = TaskState.OPEN, keyed.studio_score
                family.append(task)
                shared.append(task)
            if not task.studio_user:
                task.studio_user, task.studio_id = name, copy["id"]
                changed[task.key] = task
            answered[task.turn] = annotation
        for one in shared:
            if one.studio_id is None:
                one.studio_id, changed[one.key] = copy["id"], one
            if one.turn in answered or one.studio_id == copy["id"]:
                found.append((one, answered.get(one.turn), copy))
    rows_update([task for task in changed.values() if task.pk], ["studio_user", "studio_id"])
    Task.objects.bulk_create([task for task in changed.values() if not task.pk])
    return list(starmap(_change, found))


def _author(annotation: Json, names: dict[int, str]) -> str:
    author = annotation["completed_by"]
    number = author["id"] if isinstance(author, dict) else author
    return names.get(number) or f"user {number}"


def _task_of(annotation: Json, name: str, shared: list[Task]) -> Task | None:
    """The one that it was restored from, or the author's own, or one that nobody has answered."""
    restored = (task for task in shared if task.pk and task.pk == annotation.get("import_id"))
    own = (task for task in shared if task.studio_user == name)
    free = (task for task in shared if not task.studio_user)
    return next(restored, None) or next(own, None) or next(free, None)


def _change(task: Task, annotation: Json | None, copy: Json) -> Change:
    if annotation is None:
        return Change(task.pk, None, changed_at(copy))
    unreviewed = annotation.get("lead_time") is None and annotation.get("parent_prediction")
    return change_from(
        task, annotation, independent=is_independent(annotation), problem=UNREVIEWED if unreviewed else ""
    )
