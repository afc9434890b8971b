"""Stores what people answered, as revisions that are never erased."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F

from annotation.activity.log import activity_record
from annotation.core.access import has_role
from annotation.core.projects import project_lock
from annotation.labelling.assignment import task_pass_on
from annotation.labelling.cases import cases_refresh
from annotation.labelling.labels import label_set_of
from annotation.labelling.results import ResultError, spans_from_result, topics_from_result
from annotation.models import Annotation, Kind, LabelSet, Origin, Outcome, Project, Role, Task, TaskState
from annotation.models.activity import Action
from models.text.spans import Span

STATE_AFTER: dict[str, str] = {
    Outcome.LABELLED: TaskState.DONE,
    Outcome.SET_ASIDE: TaskState.DONE,
    Outcome.SKIPPED: TaskState.SKIPPED,
    Outcome.DELETED: TaskState.OPEN,
}


@dataclass(frozen=True)
class Answer:
    """An annotation in Label Studio."""

    studio_id: int
    result: Any
    skipped: bool
    seconds: float | None
    independent: bool = True
    problem: str = ""
    """A reason to set it aside that its result does not show."""


class Change(NamedTuple):
    """A task's answer as it stood at some time. None means that it had none."""

    task_id: int
    answer: Answer | None
    at: datetime


def labels_changed(project: Project, count: int = 1) -> None:
    """For entities. Answers about topics are polled by their ids."""
    Project.objects.filter(pk=project.pk).update(label_counter=F("label_counter") + count)


@transaction.atomic
def answers_store(project: Project, changes: Sequence[Change]) -> list[Annotation]:
    """Returns the new revisions. A change that was stored before, or that a later one has overtaken, makes none."""
    if not changes:
        return []
    project = project_lock(project)
    latest = {change.task_id: change for change in sorted(changes, key=lambda change: change.at)}
    tasks = Task.objects.select_related("sentence", "label_set").in_bulk(latest)
    held = {answer.task_id: answer for answer in Annotation.objects.filter(task__in=latest, current=True).order_by()}
    labels, label_set = project.label_names(), cache(partial(label_set_of, project))
    seen, renumbered, revisions, counted = [], [], [], 0
    for _, task in sorted(tasks.items()):
        (_, answer, at), previous = latest[task.pk], held.get(task.pk)
        if task.studio_seen_at and at <= task.studio_seen_at:
            continue
        if answer is None and (previous is None or previous.outcome == Outcome.DELETED):
            continue
        revision = _revision(task, answer, labels, label_set)
        task.studio_seen_at, task.state = at, STATE_AFTER[revision.outcome]
        task.draft = None if answer else task.draft
        seen.append(task)
        if previous and (previous.outcome, previous.raw) == (revision.outcome, revision.raw):
            previous.studio_id = revision.studio_id
            renumbered.append(previous)
            continue
        if previous and answer and previous.outcome != Outcome.SKIPPED:
            revision.independent &= previous.independent and not _may_have_looked(project, task)
        revisions.append(revision)
        counted += task.kind == Kind.ENTITY and Outcome.LABELLED in (revision.outcome, previous and previous.outcome)
        if previous and previous.outcome == Outcome.LABELLED:
            what = f"{'Changed' if answer else 'Deleted'} the answer of {previous.given_by}"
            activity_record(project, Action.ANSWER, f"{what} on sentence {task.sentence_id}.")
    rows_update(seen, ["studio_seen_at", "state", "draft"])
    rows_update(renumbered, ["studio_id"])
    if revisions:
        Annotation.objects.filter(task__in=[revision.task_id for revision in revisions]).update(current=False)
        Annotation.objects.bulk_create(revisions)
        cases_refresh(project, {revision.sentence_id for revision in revisions})
        labels_changed(project, counted)
    for revision in revisions:
        if revision.outcome == Outcome.SKIPPED and revision.task and revision.task.assignee_id:
            task_pass_on(revision.task)
    return revisions


def rows_update(rows: Sequence[Task] | Sequence[Annotation], fields: list[str]) -> None:
    """Save these fields of rows that exist. An upsert is many times quicker than `bulk_update`."""
    if rows:
        manager: Any = type(rows[0]).objects
        manager.bulk_create(rows, update_conflicts=True, unique_fields=["id"], update_fields=fields)


def _may_have_looked(project: Project, task: Task) -> bool:
    """Reviewers can see a colleague's answer, so what they change afterwards says nothing about agreement."""
    others = task.sentence.annotations.filter(origin=Origin.PERSON, kind=task.kind).exclude(task=task)
    return task.assignee is not None and others.exists() and has_role(task.assignee, project, Role.REVIEWER)


def _spans(task: Task, result: Any, offered: list[str], labels: list[str]) -> list[Span]:
    text = task.sentence.content
    if task.kind == Kind.TOPIC:
        return [Span(0, len(text), name) for name in sorted(topics_from_result(result, offered))]
    return spans_from_result(text, result, {*offered, *labels})


def _revision(
    task: Task, answer: Answer | None, labels: list[str], label_set: Callable[[frozenset[str]], LabelSet]
) -> Annotation:
    offered = task.label_set.names if task.label_set else []
    revision = Annotation(
        project_id=task.project_id,
        sentence=task.sentence,
        task=task,
        author_id=task.assignee_id,
        annotator=task.studio_user,
        kind=task.kind,
        origin=Origin.PERSON,
        outcome=Outcome.DELETED,
        prefilled=bool(task.prefill),
    )
    spans = []
    if answer:
        revision.studio_id, revision.raw, revision.seconds = answer.studio_id, answer.result, answer.seconds
        revision.outcome = Outcome.SKIPPED if answer.skipped else Outcome.LABELLED
        revision.independent = answer.independent
    if answer and not answer.skipped:
        try:
            if answer.problem:
                raise ResultError(answer.problem)
            spans = _spans(task, answer.result, offered, labels)
        except ResultError as error:
            revision.outcome, revision.problem = Outcome.SET_ASIDE, str(error)[:200]
    revision.spans = [list(span.shifted(task.sentence.start)[:3]) for span in spans]
    # A label added while the task was open was looked for only if it was used.
    revision.label_set = label_set(frozenset([*offered, *(span.label for span in spans)]))
    return revision
