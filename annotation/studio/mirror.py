"""Keeps Label Studio's copy of a project and of the tasks handed out.

Its ids mean nothing once it has lost its data, so each copy carries our key, and one that is gone is made again.
"""

import time
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from annotation.core.projects import project_lock
from annotation.labelling.answers import Change, rows_update
from annotation.labelling.results import result_from_spans
from annotation.models import Annotation, Outcome, Project, Task, TaskState
from annotation.studio.client import Studio, StudioDownError
from annotation.studio.copies import Json, copies_delete, is_behind
from annotation.studio.screen import guidelines_html, label_config, task_data
from models.text.spans import Span

RANKING = "LexiScan"
"""The model version of every prediction in a team's own Label Studio, which sorts by one version only."""
IMPORT_SECONDS = 300
IMPORT_POLL_SECONDS = 0.5


def tasks_mirrored(studio: Studio, project: Project) -> QuerySet[Task]:
    """The tasks of which this Label Studio should hold a copy."""
    if studio.own:
        return project.tasks.exclude(studio_score=None)
    return project.tasks.filter(assignee__isnull=False, ahead=False)


def copy_owner(studio: Studio, task: Task) -> object:
    """Equal for tasks that share a copy."""
    return task.question_key if studio.own else task.pk


def project_mirror(studio: Studio, project: Project) -> Json:
    """Return Label Studio's copy of the project, with today's labels."""
    wanted: Json = {"label_config": label_config(project)}
    if studio.own:
        wanted |= {"sampling": "Uncertainty sampling", "expert_instruction": guidelines_html(project)}
    copy = project_copy(studio, project)
    if copy is None:
        _project_link(studio, project, wanted)
        copy = studio.get(f"/api/projects/{project.studio_id}/")
    if studio.own and copy["total_predictions_number"]:
        wanted |= {"model_version": RANKING, "show_collab_predictions": True}
    if differing := {name: value for name, value in wanted.items() if copy[name] != value}:
        studio.sdk.projects.update(copy["id"], **differing)
    return copy | wanted


def project_copy(studio: Studio, project: Project) -> Json | None:
    copy = studio.find(f"/api/projects/{project.studio_id}/") if project.studio_id else None
    return copy if copy and _is_copy_of(project.key, copy) else None


def _is_copy_of(key: UUID, copy: Json) -> bool:
    return str(key) in (copy["description"] or "")


def project_copies(studio: Studio, key: UUID) -> list[int]:
    """Find Label Studio's copies of the project that has this key. Their ids come oldest first."""
    listed = studio.get_all("/api/projects/", include="id,description", ordering="id")
    return sorted(copy["id"] for copy in listed if _is_copy_of(key, copy))


def _project_link(studio: Studio, project: Project, wanted: Json) -> None:
    """Take up a copy that was made but never recorded, or else make one."""
    found = min(project_copies(studio, project.key), default=None)
    if found is None:
        description = f"Kept by LexiScan, which knows it by this key: {project.key}"
        made = studio.sdk.projects.create(title=f"LexiScan: {project.name}"[:50], description=description, **wanted).id
        # Of copies that were made at once, everyone takes the first.
        found = min(project_copies(studio, project.key), default=made)
        if made and made != found:
            studio.sdk.projects.delete(made)
    with transaction.atomic():
        # Another request may have linked it meanwhile.
        if project_lock(project).studio_id == project.studio_id:
            project_unlink(project, studio_id=found)
    project.refresh_from_db()


def project_unlink(project: Project, *, studio_id: int | None = None) -> None:
    Project.objects.filter(pk=project.pk).update(studio_id=studio_id, studio_cursor=None, studio_checked_at=None)
    project.tasks.exclude(studio_id=None).update(studio_id=None)


def prefill_result(task: Task) -> list[Json]:
    return result_from_spans(task.sentence.content, (Span(*span) for span in task.prefill))


def predictions_of(task: Task) -> list[Json]:
    return [{"model_version": task.chosen_by, "result": prefill_result(task)}] if task.prefill else []


def _as_import(task: Task, answers: Iterable[Annotation], accounts: dict[str, int]) -> Json:
    """Each answer carries its task's id, by which it is known even if its author's account is gone."""
    ranked = {"model_version": RANKING, "result": prefill_result(task), "score": task.studio_score}
    return {
        "data": task_data(task),
        "predictions": predictions_of(task) if task.studio_score is None else [ranked],
        "annotations": [
            {
                "id": answer.task_id,
                "result": answer.raw,
                "was_cancelled": answer.outcome == Outcome.SKIPPED,
                "lead_time": answer.seconds,
                "completed_by": accounts.get(answer.annotator),
                "ground_truth": False,
            }
            for answer in answers
        ],
    }


def tasks_push(
    studio: Studio, project: Project, groups: Sequence[Sequence[Task]], accounts: dict[str, int] | None = None
) -> list[int]:
    """Make one copy for each group of tasks that have none, with their answers. Returns the copies' ids."""
    tasks = {task.pk: task for group in groups for task in group}
    answers = _current_answers(tasks)
    standing = {pk: answer for pk, answer in answers.items() if answer.outcome != Outcome.DELETED}
    copies = [
        _as_import(group[0], [standing[task.pk] for task in group if task.pk in standing], accounts or {})
        for group in groups
    ]
    made = _import(studio, project, copies)
    ids = {task.pk: studio_id for group, studio_id in zip(groups, made, strict=True) for task in group}
    with transaction.atomic():
        # If a task was pushed twice at once the first copy stands, and the sync removes the other.
        same_copy = project_lock(project).studio_id == project.studio_id
        keys = [task.key for task in tasks.values()] if same_copy else []
        unlinked = list(Task.objects.filter(key__in=keys, studio_id=None))
        answers_now = _current_answers(tasks)
        for row in unlinked:
            row.studio_id, row.studio_seen_at = ids[row.pk], None
            row.studio_behind = answers_now.get(row.pk) != answers.get(row.pk)
        rows_update(unlinked, ["studio_id", "studio_seen_at", "studio_behind"])
    return made


def _current_answers(task_ids: Iterable[int]) -> dict[int | None, Annotation]:
    return {answer.task_id: answer for answer in Annotation.objects.filter(task__in=task_ids, current=True).order_by()}


def _import(studio: Studio, project: Project, copies: list[Json]) -> list[int]:
    """Returns the new tasks' ids, in order. The paid editions import in the background, and give them afterwards."""
    path = f"/api/projects/{project.studio_id}"
    begun = studio.http.post(f"{path}/import", params={"return_task_ids": True}, json=copies).raise_for_status().json()
    if "import" not in begun:
        return begun["task_ids"]
    deadline = time.monotonic() + IMPORT_SECONDS
    while (state := studio.get(f"{path}/imports/{begun['import']}/"))["status"] != "completed":
        # Its error may quote a contract, so it goes no further.
        if state["status"] == "failed" or time.monotonic() > deadline:
            raise StudioDownError(f"Label Studio did not finish its import {begun['import']}. Its log has the details.")
        time.sleep(IMPORT_POLL_SECONDS)
    return state["task_ids"]


def copy_current(studio: Studio, task: Task) -> Json | None:
    """The task's copy. If that is gone or has lost a change, the task is left without one."""
    copy = studio.find(f"/api/tasks/{task.studio_id}/") if task.studio_id else None
    held = copy if copy and _holds(task, copy) else None
    if held and not is_behind(task, held):
        return held
    copy_forget(studio, task, delete=held is not None)
    return None


def copy_forget(studio: Studio, task: Task, *, delete: bool) -> None:
    if task.studio_id:
        copies_delete(studio, task.project, [task.studio_id] if delete else [])
        task.turns().filter(studio_id=task.studio_id).update(studio_id=None)


def _holds(task: Task, copy: Json) -> bool:
    """In a team's own Label Studio the tasks of one question share a copy, which has the key of one of them."""
    sharing = task.turns().filter(assignee=None).values_list("key", flat=True)
    return copy["data"].get("key") in map(str, [task.key] if task.assignee_id else sharing)


def is_news(task: Task, change: Change) -> bool:
    """A quick look that saves taking the lock. A copy that never had an answer is no news."""
    if task.studio_seen_at and change.at:
        return change.at > task.studio_seen_at
    return bool(change.answer) or task.state != TaskState.OPEN
