"""Chooses each person's next task."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.core.projects import project_lock
from annotation.labelling.labels import label_set_of
from annotation.labelling.queue.entities import Pick, pattern_prefill, pool, task_from
from annotation.models import Kind, Member, Project, Purpose, Role, Task, TaskState
from models.text.spans import Span

POSTPONE_FOR = timedelta(hours=1)
MOST_SKIPS = 2
EARLY_TEST_TASKS = 30
MOST_EARLY_PERCENT = 35


@transaction.atomic
def task_next(project: Project, user: User, *, kind: str = Kind.ENTITY, labels: list[str] | None = None) -> Task | None:
    """The task that the person has open, or else a new one. None when there is nothing left to ask.

    `labels` are the entity labels on the person's screen, where they may lag behind the project's.
    """
    project = project_lock(project)
    own = project.tasks.filter(assignee=user, state=TaskState.OPEN, kind=kind)
    unfinished = own.order_by(F("postponed_at").asc(nulls_first=True)).first()
    if unfinished and not (unfinished.postponed_at and unfinished.postponed_at > timezone.now() - POSTPONE_FOR):
        return unfinished
    task = _second_turn(project, user, kind)
    if task is None or (kind == Kind.TOPIC and task.purpose != Purpose.RECALL and recall_turn(project)):
        task = first_turn(project, kind)
    if task is None:
        return unfinished
    _hand_out(project, task, user, labels or project.label_names())
    return task


def _second_turn(project: Project, user: User, kind: str) -> Task | None:
    seen = Task.objects.filter(sentence=OuterRef("sentence"), question=OuterRef("question"), assignee=user)
    return project.tasks.filter(~Exists(seen), state=TaskState.QUEUED, kind=kind, turn__gt=0).order_by("pk").first()


def _waiting(project: Project, kind: str) -> QuerySet[Task]:
    return project.tasks.filter(state=TaskState.QUEUED, kind=kind, turn=0).order_by("rank", "pk")


def recall_turn(project: Project) -> Task | None:
    return _waiting(project, Kind.TOPIC).filter(purpose=Purpose.RECALL).first()


def first_turn(project: Project, kind: str = Kind.ENTITY) -> Task | None:
    if kind == Kind.TOPIC and (recall := recall_turn(project)):
        return recall
    waiting = _waiting(project, kind)
    test = waiting.filter(purpose=Purpose.TEST).first() if project.audit_percent else None
    if test and is_due(project, "audit_credit", _test_percent(project, kind)):
        return test
    chosen = waiting.filter(purpose=Purpose.REQUESTED).first() or waiting.filter(purpose=Purpose.SAMPLED).first()
    return chosen or (_stopgap(project) if kind == Kind.ENTITY else None) or test


def _test_percent(project: Project, kind: str) -> int:
    """The first test tasks come sooner, since nothing can be measured without them.

    Their number is fixed: going on until enough marks are found would bias the sample towards marks.
    """
    handed_out = project.tasks.filter(kind=kind, purpose=Purpose.TEST, turn=0).exclude(state=TaskState.QUEUED)
    if kind == Kind.ENTITY and handed_out[:EARLY_TEST_TASKS].count() < EARLY_TEST_TASKS:
        return max(project.audit_percent, min(4 * project.audit_percent, MOST_EARLY_PERCENT))
    return project.audit_percent


def _stopgap(project: Project) -> Task | None:
    """With the queue empty, nobody waits for a job: the patterns choose."""
    sentence = pool(project).order_by("-priority").first()
    if sentence is None:
        return None
    prefill = pattern_prefill(Span(*hit) for hit in sentence.hints)
    pick = Pick(sentence.pk, "Chosen by the patterns while the queue was empty", prefill)
    return task_from(project, pick, chosen_by="patterns")


def _hand_out(project: Project, task: Task, user: User, names: list[str]) -> None:
    doubled = (
        task.turn == 0 and _has_colleague(project, user) and is_due(project, "double_credit", project.double_percent)
    )
    # A task that came back to the queue may have its second opinion already.
    doubled = doubled and not (task.blind and task.turns().filter(turn__gt=0).exists())
    task.assignee, task.blind = user, task.blind or doubled
    task_open(task, names)
    if doubled:
        _add_turn(task, reason="A second opinion, to measure agreement")


def task_open(task: Task, names: list[str]) -> None:
    """`names` are the entity labels on offer."""
    task.prefill = [] if task.blind else [span for span in task.prefill if span[2] in names]
    task.state, task.opened_at = TaskState.OPEN, timezone.now()
    if task.kind == Kind.ENTITY:
        task.label_set = label_set_of(task.project, names)
    task.save()


def tasks_take_back(tasks: QuerySet[Task]) -> None:
    """The open ones return to the queue. With a new key, the copies left behind are nobody's."""
    for task in tasks.filter(state=TaskState.OPEN):
        task.annotations.update(task=None)  # withdrawn answers stay in the history, even if a round drops the task
        task.key, task.state, task.assignee, task.draft = uuid.uuid4(), TaskState.QUEUED, None, None
        task.studio_id = task.studio_score = task.studio_seen_at = task.opened_at = task.postponed_at = None
        task.save()


def tasks_release(project: Project, user: User) -> None:
    """Leave to others what this person has open. Call with the project's lock."""
    tasks_take_back(project.tasks.filter(assignee=user))


def _has_colleague(project: Project, user: User) -> bool:
    """An admin counts only after labelling something, since many never will."""
    labelled = Task.objects.filter(project=project, assignee=OuterRef("pk"), state=TaskState.DONE)
    members = Member.objects.filter(project=project, user=OuterRef("pk"))
    has_access = Exists(members) | Q(is_superuser=True)
    takes_part = Exists(members.exclude(role=Role.ADMIN)) | Exists(labelled)
    return User.objects.filter(has_access, takes_part, is_active=True).exclude(pk=user.pk).exists()


def is_due(project: Project, account: str, percent: int) -> bool:
    """True for exactly `percent` of the calls, evenly spread."""
    due, credit = divmod(getattr(project, account) + percent, 100)
    setattr(project, account, credit)
    project.save(update_fields=[account])
    return bool(due)


def _add_turn(task: Task, *, reason: str) -> None:
    last = task.turns().latest("turn")
    turn_after(task, last.turn, reason=reason).save()


def turn_after(task: Task, last_turn: int, *, reason: str) -> Task:
    return Task(
        project_id=task.project_id,
        sentence_id=task.sentence_id,
        kind=task.kind,
        question=task.question,
        label_set_id=task.label_set_id,
        purpose=task.purpose,
        turn=last_turn + 1,
        reason=reason,
        prefill=task.prefill,
        chosen_by=task.chosen_by,
        blind=task.blind,
    )


def task_postpone(task: Task) -> None:
    Task.objects.filter(pk=task.pk).update(postponed_at=timezone.now())


def task_pass_on(task: Task) -> None:
    """Offer a skipped sentence to someone else, once."""
    turns = task.turns()
    wanted = 2 if task.blind else 1
    if (
        turns.filter(state=TaskState.SKIPPED).count() < MOST_SKIPS
        and turns.exclude(state=TaskState.SKIPPED).count() < wanted
    ):
        _add_turn(task, reason="A colleague skipped it")
