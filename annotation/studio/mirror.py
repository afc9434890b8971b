"""Keeps Label Studio's copy of a project and of the tasks handed out.

Its ids mean nothing once it has lost its data, so each copy carries our key, and one that is gone is made again.
"""

from datetime import datetime
from typing import Any

from django.db import transaction

from annotation.labelling.answers import Answer, answer_store
from annotation.labelling.results import result_from_spans
from annotation.models import Annotation, Outcome, Project, Task
from annotation.projects.services import project_lock
from annotation.studio.client import Studio
from annotation.studio.screen import label_config, task_data
from models.text.spans import Span

Json = dict[str, Any]


def _find(studio: Studio, path: str, **params: str) -> Json | None:
    response = studio.http.get(path, params=params)
    return None if response.status_code == 404 else response.raise_for_status().json()


def project_mirror(studio: Studio, project: Project) -> Json:
    """Return Label Studio's copy of the project, with today's labels."""
    config = label_config(project)
    copy = _find(studio, f"/api/projects/{project.studio_id}/") if project.studio_id else None
    if copy is None or copy["description"] != str(project.key):
        _project_create(studio, project, config)
        return project_mirror(studio, project)
    if copy["label_config"] != config:
        studio.sdk.projects.update(copy["id"], label_config=config)
    return copy | {"label_config": config}


def _project_create(studio: Studio, project: Project, config: str) -> None:
    made = studio.sdk.projects.create(title=f"LexiScan {project.pk}", description=str(project.key), label_config=config)
    with transaction.atomic():
        # Another request may have got here first; its copy stands and ours stays empty.
        if project_lock(project).studio_id == project.studio_id:
            Project.objects.filter(pk=project.pk).update(studio_id=made.id, studio_cursor=None)
            project.tasks.exclude(studio_id=None).update(studio_id=None, studio_draft_id=None)
    project.refresh_from_db()


def predictions_of(task: Task) -> list[Json]:
    if not task.prefill:
        return []
    result = result_from_spans(task.sentence.content, (Span(*span) for span in task.prefill))
    return [{"model_version": task.chosen_by, "result": result}]


def _as_import(task: Task) -> Json:
    answers = task.annotations.filter(current=True).exclude(outcome=Outcome.DELETED)
    return {
        "data": task_data(task),
        "predictions": predictions_of(task),
        "annotations": [
            {"result": answer.raw, "was_cancelled": answer.outcome == Outcome.SKIPPED, "lead_time": answer.seconds}
            for answer in answers
        ],
    }


def tasks_push(studio: Studio, project: Project, tasks: list[Task]) -> None:
    project_id = project_mirror(studio, project)["id"]
    copies = [_as_import(task) for task in tasks]
    made: Any = studio.sdk.projects.import_tasks(project_id, request=copies, return_task_ids=True)  # type: ignore[arg-type]
    with transaction.atomic():
        for task, studio_id in zip(tasks, made.task_ids, strict=True):
            row = Task.objects.filter(pk=task.pk)
            # If two requests pushed the task at once the first copy stands, and the sync removes the other.
            (row.filter(studio_id=None) | row.filter(studio_id=task.studio_id)).update(
                studio_id=studio_id, studio_draft_id=None
            )
            task.refresh_from_db(fields=["studio_id", "studio_draft_id"])


def task_mirror(studio: Studio, task: Task) -> Json:
    """Return Label Studio's copy of a task that was handed out, having stored any answer that we missed."""
    copy = _find(studio, f"/api/tasks/{task.studio_id}/") if task.studio_id else None
    if copy is None or copy["data"].get("key") != str(task.key):
        tasks_push(studio, task.project, [task])
        if not task.annotations.exists():
            return {"id": task.studio_id, "data": task_data(task), "annotations": [], "drafts": []}
        return task_mirror(studio, task)
    task_absorb(task, copy)
    return copy


def annotation_absorb(task: Task, annotation: Json) -> Annotation | None:
    answer = Answer(annotation["id"], annotation["result"], annotation["was_cancelled"], annotation.get("lead_time"))
    return answer_store(task, answer, at=datetime.fromisoformat(annotation["updated_at"]))


def task_absorb(task: Task, copy: Json) -> Annotation | None:
    if copy["annotations"]:
        return annotation_absorb(task, max(copy["annotations"], key=lambda annotation: annotation["id"]))
    if not task.annotations.exists():
        return None
    return answer_store(task, None, at=datetime.fromisoformat(copy["updated_at"]))
