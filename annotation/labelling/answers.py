"""Stores what people answered, as revisions that are never erased."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F

from annotation.labelling.assignment import task_pass_on
from annotation.labelling.results import ResultError, spans_from_result
from annotation.models import Annotation, Origin, Outcome, Project, Task, TaskState
from annotation.projects.services import label_set_of, project_lock

STATE_AFTER = {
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


def labels_changed(project: Project, count: int = 1) -> None:
    Project.objects.filter(pk=project.pk).update(label_counter=F("label_counter") + count)


@transaction.atomic
def answer_store(task: Task, answer: Answer | None, *, at: datetime) -> Annotation | None:
    """Record the task's answer as it stood `at` that time; None means deleted. Returns the revision, if it is news."""
    project = project_lock(task.project)
    task = Task.objects.select_related("sentence", "label_set").get(pk=task.pk)
    if task.studio_seen_at and at <= task.studio_seen_at:
        return None
    previous = task.annotations.filter(current=True).first()
    if answer is None and (previous is None or previous.outcome == Outcome.DELETED):
        return None
    revision = _revision(project, task, answer)
    Task.objects.filter(pk=task.pk).update(studio_seen_at=at, state=STATE_AFTER[Outcome(revision.outcome)])
    if previous and (previous.outcome, previous.raw) == (revision.outcome, revision.raw):
        task.annotations.filter(pk=previous.pk).update(studio_id=revision.studio_id)
        return None
    task.annotations.update(current=False)
    revision.save()
    if revision.outcome == Outcome.SKIPPED:
        task_pass_on(task)
    if Outcome.LABELLED in (revision.outcome, previous and previous.outcome):
        labels_changed(project)
    return revision


def _revision(project: Project, task: Task, answer: Answer | None) -> Annotation:
    offered = task.label_set.names if task.label_set else []
    revision = Annotation(
        project=project,
        sentence=task.sentence,
        task=task,
        author_id=task.assignee_id,
        kind=task.kind,
        origin=Origin.PERSON,
        outcome=Outcome.DELETED,
        prefilled=bool(task.prefill),
    )
    spans = []
    if answer:
        revision.studio_id, revision.raw, revision.seconds = answer.studio_id, answer.result, answer.seconds
        revision.outcome = Outcome.SKIPPED if answer.skipped else Outcome.LABELLED
    if answer and not answer.skipped:
        try:
            spans = spans_from_result(task.sentence.content, answer.result, {*offered, *project.label_names()})
        except ResultError as error:
            revision.outcome, revision.problem = Outcome.SET_ASIDE, str(error)
    revision.spans = [list(span.shifted(task.sentence.start)[:3]) for span in spans]
    # A label added while the task was open was looked for only if it was used.
    revision.label_set = label_set_of(project, {*offered, *(span.label for span in spans)})
    return revision
