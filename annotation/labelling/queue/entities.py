"""The entity tasks that wait to be handed out, and the pool that they come from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet

from annotation.core.projects import project_lock
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.queue.waiting import unopened
from annotation.models import Kind, Outcome, Project, Purpose, Sentence, Split, Task, TaskState
from models.text.spans import Span


@dataclass(frozen=True)
class Pick:
    sentence_id: int
    reason: str
    prefill: Sequence[Span] = ()


def pattern_prefill(hints: Iterable[Span]) -> list[Span]:
    """Weaker hits are only candidates, and removing a wrong mark takes as long as making a right one."""
    return [hint for hint in hints if hint.confidence >= 0.5]


def asked(project: Project) -> QuerySet[Sentence]:
    """The sentences that people have been shown, have labelled elsewhere, or will get by request, for entities."""
    shown = project.tasks.filter(kind=Kind.ENTITY).exclude(state=TaskState.QUEUED, purpose=Purpose.SAMPLED)
    answers = project.annotations.filter(kind=Kind.ENTITY, current=True).order_by()
    labelled = answers.filter(origin__in=BY_PEOPLE, outcome=Outcome.LABELLED)
    return Sentence.objects.filter(pk__in=shown.values("sentence").union(labelled.values("sentence")))


def pool(project: Project) -> QuerySet[Sentence]:
    """The sentences that may be chosen for training: none was asked, nor was one with the same words."""
    current = project.sentences.filter(split=Split.TRAINING, text__document__text=F("text"))
    return current.exclude(fingerprint__in=asked(project).values("fingerprint"))


def prefill_of(spans: Iterable[Span]) -> list[list[int | str]]:
    return [[span.start, span.end, span.label] for span in spans]


def task_from(project: Project, pick: Pick, *, chosen_by: str, rank: int = 0) -> Task:
    return Task(
        project=project,
        sentence_id=pick.sentence_id,
        rank=rank,
        reason=pick.reason,
        prefill=prefill_of(pick.prefill),
        chosen_by=chosen_by,
    )


@transaction.atomic
def queue_replace(project: Project, picks: Sequence[Pick], *, chosen_by: str) -> int:
    """Swap the unopened tasks for these in one step, so that the queue is never empty in between."""
    project = project_lock(project)
    unopened(project).delete()
    # People went on labelling while these were being chosen.
    still_free = set(pool(project).filter(pk__in=[pick.sentence_id for pick in picks]).values_list("pk", flat=True))
    tasks = [
        task_from(project, pick, chosen_by=chosen_by, rank=rank)
        for rank, pick in enumerate(picks)
        if pick.sentence_id in still_free
    ]
    return len(Task.objects.bulk_create(tasks))
