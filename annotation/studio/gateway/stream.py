"""The labelling stream: the next task, answers and drafts."""

import math
import uuid

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse

from annotation.core.access import user_of
from annotation.core.storable import storable
from annotation.labelling.answers import answers_store
from annotation.labelling.assignment import task_next, task_postpone
from annotation.models import Task, TaskState
from annotation.studio.client import Studio, studio
from annotation.studio.copies import Json, change_from
from annotation.studio.gateway.context import whoami
from annotation.studio.gateway.guard import Stream, body_of, number_in_query, own_stream, own_task, refusal
from annotation.studio.gateway.page import labels_on_screen
from annotation.studio.mirror import predictions_of, task_mirror

SHOWN_OF_ANSWERS = ("id", "result", "was_cancelled", "lead_time", "created_at", "updated_at", "annotation")


def _as_own(request: HttpRequest, task: Task, answer: Json) -> Json:
    """In Label Studio every answer is our one account's. On screen it is the person's."""
    person = whoami(request)
    shown = {name: answer[name] for name in SHOWN_OF_ANSWERS if name in answer}
    return shown | {"task": task.pk, "completed_by": person, "created_username": person["username"]}


def _as_draft(request: HttpRequest, task: Task, draft: Json) -> Json:
    """A task has one draft, known by the task's id, which outlasts a loss of Label Studio's data."""
    return _as_own(request, task, draft) | {"id": task.pk}


def _shown(request: HttpRequest, task: Task, copy: Json) -> Json:
    kept = [task.draft] if task.draft and not copy["annotations"] else []
    return {
        "id": task.pk,
        "project": Stream(task.project, task.kind).number,
        "data": copy["data"],
        "predictions": [prediction | {"id": task.pk} for prediction in predictions_of(task)],
        "annotations": [_as_own(request, task, annotation) for annotation in copy["annotations"]],
        "drafts": [_as_draft(request, task, draft) for draft in copy["drafts"][-1:] or kept],
    }


def next_task(request: HttpRequest) -> Json | HttpResponse:
    if request.GET.get("id") != "next_task":
        raise PermissionDenied
    project, kind = own_stream(request)
    with studio() as connection:
        while task := task_next(project, user_of(request), kind=kind, labels=labels_on_screen(request, project.pk)):
            copy = task_mirror(connection, task)
            # Label Studio may hold an answer that a crash kept from us. It is stored now, so move on.
            if Task.objects.filter(pk=task.pk, state=TaskState.OPEN).exists():
                return _shown(request, task, copy)
    return refusal(404, "There is nothing left to label.")


def earlier_task(request: HttpRequest, task_id: int) -> Json:
    task = own_task(request, pk=task_id)
    with studio() as connection:
        return _shown(request, task, task_mirror(connection, task))


def _work_in(body: Json) -> Json:
    result, seconds = body.get("result"), body.get("lead_time")
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise BadRequest("The result is not a list of marks.")
    timed = isinstance(seconds, int | float) and 0 <= seconds < math.inf
    return {"result": storable(result), "lead_time": seconds if timed else None}


def _answer_save(request: HttpRequest, task: Task, *, revise: bool) -> Json:
    body = body_of(request)
    work = _work_in(body) | {"was_cancelled": body.get("was_cancelled") is True}
    with studio() as connection:
        copy = task_mirror(connection, task)
        if not copy["annotations"]:
            # Two clicks at once carry the same id, so Label Studio takes only one.
            once = uuid.uuid5(task.key, f"{task.studio_id} {task.annotations.count()}")
            saved = connection.sdk.annotations.create(copy["id"], unique_id=str(once), **work)
        elif revise or task.state == TaskState.OPEN or copy["annotations"][-1]["result"] != work["result"]:
            saved = connection.sdk.annotations.update(copy["annotations"][-1]["id"], **work)
        else:
            return _as_own(request, task, copy["annotations"][-1])
        annotation = saved.model_dump(mode="json", warnings=False)
        answers_store(task.project, [change_from(task, annotation)])
        _drafts_discard(connection, copy)
    return _as_own(request, task, annotation)


def _drafts_discard(connection: Studio, copy: Json) -> None:
    for draft in copy["drafts"]:
        connection.http.delete(f"/api/drafts/{draft['id']}/")


def answer_submit(request: HttpRequest, task_id: int) -> HttpResponse:
    """Submitting a task twice revises its one answer."""
    return JsonResponse(_answer_save(request, own_task(request, pk=task_id), revise=False), status=201)


def answer_revise(request: HttpRequest, annotation_id: int) -> Json:
    return _answer_save(request, own_task(request, pk=number_in_query(request, "taskID")), revise=True)


def skip_withdraw(request: HttpRequest, annotation_id: int) -> HttpResponse:
    """The only deletion that an annotator can make."""
    task = own_task(request, state=TaskState.SKIPPED, annotations__current=True, annotations__studio_id=annotation_id)
    with studio() as connection:
        for annotation in task_mirror(connection, task)["annotations"]:
            connection.sdk.annotations.delete(annotation["id"])
        task_mirror(connection, task)
    return HttpResponse(status=204)


def _draft_save(request: HttpRequest, task: Task, *, of_answer: bool) -> Json:
    body = body_of(request)
    postponed = body.get("was_postponed") is True
    work = _work_in(body) | {"was_postponed": postponed}
    with studio() as connection:
        copy = task_mirror(connection, task)
        if copy["drafts"]:
            saved = connection.http.patch(f"/api/drafts/{copy['drafts'][-1]['id']}/", json=work)
        else:
            answer = f"annotations/{copy['annotations'][-1]['id']}/" if of_answer and copy["annotations"] else ""
            saved = connection.http.post(f"/api/tasks/{copy['id']}/{answer}drafts", json=work)
        draft = saved.raise_for_status().json()
    Task.objects.filter(pk=task.pk).update(draft={name: draft.get(name) for name in SHOWN_OF_ANSWERS})
    if postponed:
        task_postpone(task)
    return _as_draft(request, task, draft)


def draft_create(request: HttpRequest, task_id: int, annotation_id: int | None = None) -> HttpResponse:
    draft = _draft_save(request, own_task(request, pk=task_id), of_answer=annotation_id is not None)
    return JsonResponse(draft, status=201)


def draft_revise(request: HttpRequest, draft_id: int) -> Json:
    return _draft_save(request, own_task(request, pk=draft_id), of_answer=False)


def draft_delete(request: HttpRequest, draft_id: int) -> HttpResponse:
    task = own_task(request, pk=draft_id)
    with studio() as connection:
        _drafts_discard(connection, task_mirror(connection, task))
    Task.objects.filter(pk=task.pk).update(draft=None)
    return HttpResponse(status=204)
