"""The labelling loop for programs: take a task, answer or skip it, and supply suggestions for people."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.activity.log import activity_record
from annotation.core.access import has_role
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.labelling.answers import Answer, answer_give
from annotation.labelling.assignment import program_task_next, task_next
from annotation.labelling.labels import topic_key
from annotation.labelling.results import result_from_spans, result_from_topics, spans_given
from annotation.models import Annotation, Kind, Prediction, Project, Role, Task
from annotation.models.activity import Action


def _acted_for(project: Project, user: User, person: str) -> User:
    """Anyone may act for themselves, and a project's admin for any of its members."""
    if person == user.username:
        return user
    if not has_role(user, project, Role.ADMIN):
        raise PermissionDenied("Only the project's admins can answer for someone else.")
    member = project.members.filter(user__username=person, user__is_active=True).select_related("user").first()
    if member is None:
        raise RefusedError(f"The project has no member {person}.")
    return member.user


def _program_name(model: str, user: User) -> str:
    """With the account in its name, no program can take over the tasks of another's."""
    return f"{model} ({user.username})"


def task_take(project: Project, *, by: User, kind: str, model: str = "model", person: str | None = None) -> Task | None:
    """The task that the model, or else the person, has open, or a new one."""
    if person is None:
        return program_task_next(project, _program_name(model, by), kind=kind)
    return task_next(project, _acted_for(project, by, person), kind=kind)


@transaction.atomic
def task_answer(
    project: Project,
    *,
    by: User,
    task: int,
    person: str | None = None,
    spans: Sequence[Any] | None = None,
    topics: Sequence[str] | None = None,
    skipped: bool = False,
    seconds: float | None = None,
    in_agreement: bool = False,
) -> Annotation:
    """Store an answer to a task that was taken, and return it. Sending the same one again changes nothing."""
    project = project_lock(project)
    held = get_object_or_404(project.tasks.select_related("sentence", "label_set"), pk=task)
    holder = by if person is None else _acted_for(project, by, person)
    if held.assignee_id != holder.pk and (person or not held.program.endswith(_program_name("", by))):
        raise Http404("This task was taken by or for someone else.")
    result = [] if skipped else _result(project, held, spans, topics)
    stored = answer_give(project, held, Answer(None, result, skipped, seconds, independent=in_agreement))
    if stored and person and person != by.username:
        summary = f"Answered sentence {held.sentence_id} for {person}."
        activity_record(project, Action.ANSWER, summary, by=by)
    return held.annotations.get(current=True)


def _result(
    project: Project, task: Task, spans: Sequence[Any] | None, topics: Sequence[str] | None
) -> list[dict[str, Any]]:
    offered, text = task.label_set.names if task.label_set else [], task.sentence.content
    if task.kind == Kind.TOPIC:
        if topics is None or spans:
            raise RefusedError("This task asks about topics. Send `topics`, as an empty list if none applies.")
        names = {topic_key(name): name for name in offered}
        return result_from_topics({names.get(topic_key(name), name) for name in topics})
    if spans is None or topics:
        raise RefusedError("This task asks for marks. Send `spans`, as an empty list if there are none.")
    return result_from_spans(text, spans_given(text, spans, {*offered, *project.label_names()}))


@transaction.atomic
def predictions_store(project: Project, predictions: Mapping[int, Sequence[Any] | None]) -> int:
    """Keep spans, by sentence, to prefill its task in place of our model's. None takes earlier ones away."""
    labels = project_lock(project).label_names()
    texts = dict(project.sentences.filter(pk__in=predictions).values_list("pk", "content"))
    rows = []
    for sentence, spans in predictions.items():
        if sentence not in texts:
            raise RefusedError(f"The project has no sentence {sentence}.")
        try:
            if spans is not None:
                checked = spans_given(texts[sentence], spans, labels)
                rows.append(Prediction(sentence_id=sentence, spans=[span[:3] for span in checked]))
        except RefusedError as error:
            raise RefusedError(f"Sentence {sentence}: {error}") from error
    Prediction.objects.filter(sentence__in=predictions).delete()
    return len(Prediction.objects.bulk_create(rows))
