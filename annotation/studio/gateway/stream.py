"""The labelling stream: the next task, answers and drafts.

All of it comes from our own database, so nobody waits for Label Studio. The sync copies the answers there afterwards.
To the editor, a task's one answer and one draft have the task's id.
"""

import math
from contextlib import AbstractContextManager, nullcontext
from threading import Lock

from django.core.exceptions import BadRequest, PermissionDenied
from django.db import connection, transaction
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.core.access import user_of
from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.labelling.answers import Answer, WithdrawalError, answer_give
from annotation.labelling.assignment import task_ahead, task_next, task_postpone, task_resume
from annotation.models import Kind, Outcome, Project, Task, TaskState
from annotation.studio.copies import Json
from annotation.studio.gateway.context import whoami
from annotation.studio.gateway.guard import Stream, body_of, own_stream, own_task, refusal
from annotation.studio.mirror import predictions_of
from annotation.studio.screen import task_data

_SQLITE_WRITER = Lock()


def _in_turn() -> AbstractContextManager[object]:
    """SQLite's writers sleep and try again, so under load the unlucky wait for seconds. Here they queue."""
    return _SQLITE_WRITER if connection.vendor == "sqlite" else nullcontext()


def _as_own(request: HttpRequest, task: Task, work: Json) -> Json:
    person = whoami(request)
    return work | {"id": task.pk, "task": task.pk, "completed_by": person, "created_username": person["username"]}


def _answers(task: Task) -> list[Json]:
    standing = task.annotations.filter(current=True).exclude(outcome=Outcome.DELETED)
    return [
        {
            "result": answer.raw,
            "was_cancelled": answer.outcome == Outcome.SKIPPED,
            "lead_time": answer.seconds,
            "created_at": answer.created_at,
            "updated_at": answer.created_at,
        }
        for answer in ([] if task.state == TaskState.OPEN else standing)
    ]


def _drafts(task: Task) -> list[Json]:
    if task.draft and task.state == TaskState.OPEN:
        return [task.draft | {"annotation": None}]
    # One that was not made from the answer is an autosave that arrived after the submit.
    return [task.draft | {"annotation": task.pk}] if task.draft and task.draft.get("annotation") else []


def _shown(request: HttpRequest, task: Task) -> Json:
    return {
        "id": task.pk,
        "project": Stream(task.project, task.kind).number,
        "data": task_data(task),
        "predictions": [prediction | {"id": task.pk} for prediction in predictions_of(task)],
        "annotations": [_as_own(request, task, answer) for answer in _answers(task)],
        "drafts": [_as_own(request, task, draft) for draft in _drafts(task)],
    }


def screen_labels(project: Project, kind: str) -> str:
    """Names the labels that the screen should offer. The editor cannot change its own, so the page reloads for that."""
    return " ".join(project.label_names()) if kind == Kind.ENTITY else ""


def next_task(request: HttpRequest) -> Json | HttpResponse:
    """Give the editor its next task or, with `ahead`, the task after the one on screen."""
    if request.GET.get("id") != "next_task":
        raise PermissionDenied
    project, kind = own_stream(request)
    choose = task_ahead if "ahead" in request.GET else task_next
    with _in_turn():
        task = choose(project, user_of(request), kind=kind)
    if task:
        return _shown(request, task) | {"labels": screen_labels(task.project, kind)}
    return refusal(404, "There is nothing left to label.")


def earlier_task(request: HttpRequest, task_id: int) -> Json:
    return _shown(request, own_task(request, pk=task_id))


def _work_in(body: Json) -> Json:
    result, seconds = body.get("result"), body.get("lead_time")
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise BadRequest("The result is not a list of marks.")
    timed = isinstance(seconds, int | float) and 0 <= seconds < math.inf
    return {"result": storable(result), "lead_time": seconds if timed else None}


def _answer_save(request: HttpRequest, task_id: int, *, status: int) -> HttpResponse:
    """Replies once the answer is stored, with the id of the task to show next if the person holds one already."""
    task, body = own_task(request, pk=task_id), body_of(request)
    work = _work_in(body) | {"was_cancelled": body.get("was_cancelled") is True}
    answer = Answer(None, work["result"], work["was_cancelled"], work["lead_time"])
    try:
        with _in_turn(), transaction.atomic():
            project, task = _locked(task)
            answer_give(project, task, answer, withdraw=body.get("withdraw") is True)
            following = task_resume(project, user_of(request), task.kind)
    except WithdrawalError as error:
        return refusal(409, str(error))
    onward = {"next": following and following.pk, "labels": screen_labels(project, task.kind)}
    return JsonResponse(_as_own(request, task, work) | onward, status=status)


def _locked(task: Task) -> tuple[Project, Task]:
    """Inside a transaction: the task as it is once its project is locked, unless it has been taken back."""
    project = project_lock(task.project)
    prefetch_related_objects([project], "labels")
    tasks = project.tasks.select_related("sentence", "label_set")
    return project, get_object_or_404(tasks, pk=task.pk, assignee=task.assignee_id)


def answer_submit(request: HttpRequest, task_id: int) -> HttpResponse:
    """Submitting a task twice revises its one answer."""
    return _answer_save(request, task_id, status=201)


def answer_revise(request: HttpRequest, annotation_id: int) -> HttpResponse:
    return _answer_save(request, annotation_id, status=200)


@transaction.atomic
def skip_withdraw(request: HttpRequest, annotation_id: int) -> HttpResponse:
    """The only deletion that an annotator can make."""
    project, task = _locked(own_task(request, pk=annotation_id))
    if task.state == TaskState.DONE:
        raise PermissionDenied
    answer_give(project, task, None)
    return HttpResponse(status=204)


def _draft_save(request: HttpRequest, task: Task, *, of_answer: bool) -> Json:
    body = body_of(request)
    now = timezone.now().isoformat()
    draft = _work_in(body) | {"annotation": task.pk if of_answer else None, "created_at": now, "updated_at": now}
    Task.objects.filter(pk=task.pk).update(draft=draft)
    if body.get("was_postponed") is True:
        task_postpone(task)
    return _as_own(request, task, draft)


def draft_create(request: HttpRequest, task_id: int, annotation_id: int | None = None) -> HttpResponse:
    draft = _draft_save(request, own_task(request, pk=task_id), of_answer=annotation_id is not None)
    return JsonResponse(draft, status=201)


def draft_revise(request: HttpRequest, draft_id: int) -> Json:
    task = own_task(request, pk=draft_id)
    return _draft_save(request, task, of_answer=bool(task.draft and task.draft.get("annotation")))


def draft_delete(request: HttpRequest, draft_id: int) -> HttpResponse:
    Task.objects.filter(pk=own_task(request, pk=draft_id).pk).update(draft=None)
    return HttpResponse(status=204)
