"""Stores what people and programs answered, as revisions that are never erased."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F

from annotation.activity.log import activity_record
from annotation.core.access import has_role
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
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
    """What someone said to a task, with its marks in the shape of a Label Studio result."""

    studio_id: int | None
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
    at: datetime | None
    """By Label Studio's clock. None for a change made here, which Label Studio has yet to hear of."""


def labels_changed(project: Project, count: int = 1) -> None:
    """Count changes to entity labels, which trigger training. Answers about topics are polled by their ids."""
    Project.objects.filter(pk=project.pk).update(label_counter=F("label_counter") + count)


class WithdrawalError(RefusedError):
    """A skip would take the place of an answer, and nobody has confirmed that."""


def answer_give(project: Project, task: Task, answer: Answer | None, *, withdraw: bool = False) -> Annotation | None:
    """Store the answer of a task's holder, or refuse it while they can still mend it. None takes a skip back.

    Returns the new revision, or None if the answer stood already. Call with the project's lock, and a task that was
    loaded under it.
    """
    if answer and answer.skipped and task.state == TaskState.DONE and not withdraw:
        raise WithdrawalError("This sentence has been answered. Skipping it would withdraw that answer.")
    revisions = _store(project, [(task, Change(task.pk, answer, None))])
    return next(iter(revisions), None)


@transaction.atomic
def answers_store(project: Project, changes: Sequence[Change]) -> list[Annotation]:
    """Store what was fetched from Label Studio, and return the new revisions.

    A change that was stored before, or that a later one has overtaken, makes none.
    """
    if not changes:
        return []
    project = project_lock(project)
    latest = {change.task_id: change for change in sorted(changes, key=attrgetter("at"))}
    tasks = Task.objects.select_related("sentence", "label_set").in_bulk(latest)
    return _store(project, [(task, latest[pk]) for pk, task in sorted(tasks.items()) if _is_later(task, latest[pk])])


def _is_later(task: Task, change: Change) -> bool:
    return not (task.studio_behind or (task.studio_seen_at and change.at and change.at <= task.studio_seen_at))


def _store(project: Project, changes: Sequence[tuple[Task, Change]]) -> list[Annotation]:
    current = Annotation.objects.filter(task__in=[task.pk for task, _ in changes], current=True).order_by()
    held = {answer.task_id: answer for answer in current}
    labels, label_set = project.label_names(), cache(partial(label_set_of, project))
    seen, renumbered, revisions, replaced, counted = [], [], [], [], 0
    for task, (_, answer, at) in changes:
        previous = held.get(task.pk)
        if answer is None and (previous is None or previous.outcome == Outcome.DELETED):
            continue
        revision = _revision(task, answer, labels, label_set)
        if revision.problem and at is None:
            raise ResultError(revision.problem)
        is_repeat = previous and (previous.outcome, previous.raw) == (revision.outcome, revision.raw)
        if is_repeat and at is None:
            continue
        task.state, task.ahead = STATE_AFTER[revision.outcome], False
        task.studio_seen_at, task.studio_behind = at, at is None and not task.program
        task.draft = None if answer else task.draft
        seen.append(task)
        if previous and is_repeat:
            previous.studio_id = revision.studio_id
            renumbered.append(previous)
            continue
        if previous and answer and previous.outcome != Outcome.SKIPPED:
            revision.independent &= previous.independent and not _may_have_looked(project, task)
        revisions.append(revision)
        replaced += [previous.pk] if previous else []
        counted += task.kind == Kind.ENTITY and Outcome.LABELLED in (revision.outcome, previous and previous.outcome)
        if previous and previous.outcome == Outcome.LABELLED:
            what = f"{'Changed' if answer else 'Deleted'} the answer of {previous.given_by}"
            activity_record(project, Action.ANSWER, f"{what} on sentence {task.sentence_id}.")
    rows_update(seen, ["studio_seen_at", "studio_behind", "state", "ahead", "draft"])
    rows_update(renumbered, ["studio_id"])
    if replaced:
        Annotation.objects.filter(pk__in=replaced).update(current=False)
    if revisions:
        Annotation.objects.bulk_create(revisions)
        for kind in {revision.kind for revision in revisions}:
            cases_refresh(project, {one.sentence_id for one in revisions if one.kind == kind}, kind=kind)
        labels_changed(project, counted)
    for revision in revisions:
        if revision.outcome == Outcome.SKIPPED and revision.task and revision.task.studio_score is None:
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
        annotator=task.program or task.studio_user,
        kind=task.kind,
        origin=Origin.MODEL if task.program else Origin.PERSON,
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
    looked_for = frozenset([*offered, *(span.label for span in spans)])
    revision.label_set = task.label_set if task.label_set and len(looked_for) == len(offered) else label_set(looked_for)
    return revision
