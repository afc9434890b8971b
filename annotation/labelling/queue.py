"""The tasks that wait to be handed out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annotation.models import Project, Purpose, Sentence, Split, Task, TaskState
from annotation.projects.services import project_lock
from models.text.spans import Span


@dataclass(frozen=True)
class Pick:
    sentence_id: int
    reason: str
    prefill: Sequence[Span] = ()


def pattern_prefill(hints: Iterable[Span]) -> list[Span]:
    """Weaker hits are only candidates, and removing a wrong mark takes as long as making a right one."""
    return [hint for hint in hints if hint.confidence >= 0.5]


def unopened(project: Project) -> QuerySet[Task]:
    """The tasks that a newer model may replace."""
    return project.tasks.filter(state=TaskState.QUEUED, turn=0, purpose=Purpose.SAMPLED)


def pool(project: Project) -> QuerySet[Sentence]:
    """The sentences that may be chosen for training: nobody has been shown them, or one with the same words."""
    shown = Task.objects.filter(sentence__project=project, sentence__fingerprint=OuterRef("fingerprint")).exclude(
        state=TaskState.QUEUED, purpose=Purpose.SAMPLED
    )
    return project.sentences.filter(~Exists(shown), split=Split.TRAINING, text__document__text=F("text"))


def task_from(project: Project, pick: Pick, *, chosen_by: str, rank: int = 0) -> Task:
    prefill = [[span.start, span.end, span.label] for span in pick.prefill]
    return Task(
        project=project,
        sentence_id=pick.sentence_id,
        rank=rank,
        reason=pick.reason,
        prefill=prefill,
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
