"""Keeps a team's own Label Studio supplied with a few tasks, in our order.

It hands out the lowest prediction score first. Each new model's choices get a lower band of scores than the last one's,
so they go to the front without any task being taken from under someone who has it open.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.core.projects import project_lock
from annotation.labelling.assignment import first_turn, is_due, recall_turn, task_open
from annotation.labelling.queue.waiting import unopened
from annotation.models import Kind, OwnStudio, Project, Purpose, Task, TaskState
from annotation.studio.client import Studio
from annotation.studio.copies import Json, copies_delete

MOST_FRESH = 50
MOST_OVERTAKEN = 100
"""Older choices stay behind the fresh ones as a reserve, up to this many."""
FRONT = 1e-6
RUN = 10
"""Tasks of one kind come this many in a row."""


def waiting(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(state=TaskState.OPEN, studio_user="").exclude(studio_score=None)


def _band_end(own: OwnStudio) -> float:
    return 1 / (own.generation + 1)


def _next_task(project: Project, own: OwnStudio) -> Task | None:
    if not own.teaches_topics:
        return recall_turn(project) or first_turn(project)
    first, second = (Kind.TOPIC, Kind.ENTITY) if own.sent // RUN % 2 else (Kind.ENTITY, Kind.TOPIC)
    return recall_turn(project) or first_turn(project, first) or first_turn(project, second)


@transaction.atomic
def tasks_hand_over(project: Project, *, people: int) -> None:
    """Take tasks from the queue. They are pushed like any others that have no copy."""
    project = project_lock(project)
    own = OwnStudio.objects.filter(project=project).first()
    if own is None:
        return
    best = unopened(project).order_by("rank").first()
    if best and best.chosen_by != own.chooser:
        own.chooser, own.generation, own.sent = best.chosen_by, own.generation + 1, 0
    labels = project.label_names()
    fresh = waiting(project).filter(studio_score__lt=_band_end(own)).count()
    for _ in range(min(MOST_FRESH, project.batch_size) - fresh):
        task = _next_task(project, own)
        if task is None:
            break
        own.sent += 1
        task.blind = task.blind or (people > 1 and is_due(project, "double_credit", project.double_percent))
        task.studio_score = 1 / (own.generation + 2 - own.sent / (own.sent + 1000))
        task_open(task, labels)
    own.save(update_fields=["chooser", "generation", "sent"])


def overlaps_set(studio: Studio, copies: Sequence[tuple[Task, Json]]) -> None:
    """An import cannot say that a task is for two people, so it is said afterwards."""
    for task, copy in copies:
        if task.blind and copy["overlap"] < 2:
            finished = sum(not annotation["was_cancelled"] for annotation in copy["annotations"]) >= 2
            patched = studio.http.patch(f"/api/tasks/{copy['id']}/", json={"overlap": 2, "is_labeled": finished})
            patched.raise_for_status()


def overtaken_reorder(studio: Studio, project: Project, own: OwnStudio) -> None:
    """What a newer model has no say over moves to the front. Of the rest, the far end of the reserve goes."""
    overtaken = Q(studio_score__gte=_band_end(own), studio_id__isnull=False)
    turns = Task.objects.filter(sentence=OuterRef("sentence"), question=OuterRef("question"))
    second = turns.filter(turn__gt=OuterRef("turn"), state=TaskState.DONE)
    half_done = project.tasks.filter(~Exists(second), overtaken, blind=True, turn=0)
    unanswered = waiting(project).filter(overtaken)
    for task in half_done | unanswered.exclude(purpose=Purpose.SAMPLED):
        score = FRONT * task.pk / (task.pk + 1000)
        for prediction in studio.get("/api/predictions/", task=task.studio_id):
            studio.http.patch(f"/api/predictions/{prediction['id']}/", json={"score": score}).raise_for_status()
        Task.objects.filter(pk=task.pk).update(studio_score=score)
    reserve = unanswered.filter(purpose=Purpose.SAMPLED, blind=False).order_by("studio_score")
    surplus = list(reserve[MOST_OVERTAKEN:])
    copies_delete(studio, project, [task.studio_id for task in surplus if task.studio_id], only_untouched=True)
    gone = [task.pk for task in surplus if studio.find(f"/api/tasks/{task.studio_id}/") is None]
    waiting(project).filter(pk__in=gone).delete()
