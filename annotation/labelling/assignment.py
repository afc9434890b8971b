"""Chooses the next task for each person, and for each program that answers as a model."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from annotation.core.projects import project_lock
from annotation.labelling.gold.topics import HELD_OUT
from annotation.labelling.labels import label_set_of
from annotation.labelling.queue.entities import Pick, pattern_prefill, pool, task_from
from annotation.models import Kind, Member, Prediction, Project, Purpose, Role, Task, TaskState
from models.text.spans import Span

POSTPONE_FOR = timedelta(hours=1)
HELD_AHEAD_FOR = timedelta(minutes=10)
MOST_SKIPS = 2
EARLY_TEST_TASKS = 30
MOST_EARLY_PERCENT = 35


@transaction.atomic
def task_next(project: Project, user: User, *, kind: str = Kind.ENTITY) -> Task | None:
    """The task that the person has open, or else a new one. None when there is nothing left to ask."""
    project = project_lock(project)
    if task := task_resume(project, user, kind):
        return task
    held_ahead = project.tasks.filter(state=TaskState.OPEN, ahead=True)
    tasks_take_back(held_ahead.filter(opened_at__lt=timezone.now() - HELD_AHEAD_FOR))
    task = _hand_out(project, user, kind)
    if task is None:
        tasks_take_back(held_ahead.filter(kind=kind))
        task = _hand_out(project, user, kind)
    return task or _open_tasks(project, user, kind).first()


@transaction.atomic
def task_ahead(project: Project, user: User, *, kind: str) -> Task | None:
    """Reserve the task that follows the one on screen, so that the browser has it before the submit."""
    project = project_lock(project)
    prefetch_related_objects([project], "labels")
    held_ahead = project.tasks.filter(state=TaskState.OPEN, ahead=True, kind=kind)
    stale = Q(opened_at__lt=timezone.now() - HELD_AHEAD_FOR)
    if held := list(held_ahead.filter(Q(assignee=user) | stale)):
        if own := next((task for task in held if task.assignee_id == user.pk), None):
            return own
        tasks_take_back(held_ahead.filter(stale))
    return _hand_out(project, user, kind, ahead=True)


def _open_tasks(project: Project, user: User, kind: str) -> QuerySet[Task]:
    own = project.tasks.filter(assignee=user, state=TaskState.OPEN, kind=kind)
    return own.order_by("ahead", F("postponed_at").asc(nulls_first=True))


def task_resume(project: Project, user: User, kind: str) -> Task | None:
    """Put on screen a task that the person already holds and has not put off. Call with the project's lock."""
    due = Q(postponed_at=None) | Q(postponed_at__lte=timezone.now() - POSTPONE_FOR)
    task = _open_tasks(project, user, kind).filter(due).select_related("label_set").first()
    if task is None:
        return None
    if task.ahead:
        task.ahead, task.opened_at = False, timezone.now()
        task.save(update_fields=["ahead", "opened_at"])
        _second_opinion_ask(task)
    if kind == Kind.ENTITY and task.label_set and task.label_set.names != sorted(names := project.label_names()):
        task_open(task, names)
    return task


@transaction.atomic
def program_task_next(project: Project, program: str, *, kind: str = Kind.ENTITY) -> Task | None:
    """The task that a program has open, or else a new one.

    Models are measured only against people, so a test or audit task that a program answers stays queued for them.
    """
    project = project_lock(project)
    if task := project.tasks.filter(program=program, state=TaskState.OPEN, kind=kind).first():
        return task
    task = first_turn(project, kind, _unseen_by(program=program))
    if task is None:
        return None
    if task.purpose in HELD_OUT or task.blind:
        task = turn_after(task, task.turns().latest("turn").turn, reason=task.reason)
    task.program, task.prefill, task.blind = program, [], False
    task_open(task, project.label_names())
    return task


def _unseen_by(**holder: User | str) -> Q:
    return ~Q(Exists(Task.objects.filter(sentence=OuterRef("sentence"), question=OuterRef("question"), **holder)))


def _waiting(project: Project, kind: str, *conditions: Q) -> QuerySet[Task]:
    return project.tasks.filter(*conditions, state=TaskState.QUEUED, kind=kind, turn=0).order_by("rank", "pk")


def recall_turn(project: Project, *conditions: Q) -> Task | None:
    """The next question of a recall audit."""
    return _waiting(project, Kind.TOPIC, *conditions).filter(purpose=Purpose.RECALL).first()


def first_turn(project: Project, kind: str = Kind.ENTITY, *conditions: Q) -> Task | None:
    """The next question that nobody has been asked yet. Call with the project's lock."""
    waiting = _waiting(project, kind, *conditions)
    purposes = set(waiting.order_by().values_list("purpose", flat=True).distinct())
    if not project.audit_percent:
        purposes.discard(Purpose.TEST)
    order = [Purpose.RECALL, Purpose.REQUESTED, Purpose.SAMPLED]
    may_test = Purpose.TEST in purposes and Purpose.RECALL not in purposes
    if may_test and is_due(project, "audit_credit", _test_percent(project, kind)):
        order = [Purpose.TEST]
    if purpose := next((purpose for purpose in order if purpose in purposes), None):
        return waiting.filter(purpose=purpose).first()
    stopgap = _stopgap(project) if kind == Kind.ENTITY else None
    return stopgap or (waiting.filter(purpose=Purpose.TEST).first() if may_test else None)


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


def _hand_out(project: Project, user: User, kind: str, *, ahead: bool = False) -> Task | None:
    unseen = _unseen_by(assignee=user)
    second_turns = project.tasks.filter(unseen, state=TaskState.QUEUED, kind=kind, turn__gt=0)
    task = second_turns.order_by("pk").first()
    if task is None or (kind == Kind.TOPIC and task.purpose != Purpose.RECALL and recall_turn(project, unseen)):
        task = first_turn(project, kind, unseen)
    if task is None:
        return None
    if task.turn == 0 and not task.blind and project.double_percent and _has_colleague(project, user):
        task.blind = is_due(project, "double_credit", project.double_percent)
    task.assignee, task.ahead = user, ahead
    task_open(task, project.label_names())
    if not ahead:
        _second_opinion_ask(task)
    return task


def _second_opinion_ask(task: Task) -> None:
    # A task that came back to the queue may have its second opinion already.
    if task.blind and task.turn == 0 and not task.turns().filter(turn__gt=0, program="").exists():
        _add_turn(task, reason="A second opinion, to measure agreement")


def task_open(task: Task, names: list[str]) -> None:
    """Start a task, with its suggestions. `names` are the entity labels on offer."""
    if task.blind or task.program or task.purpose in HELD_OUT:
        task.prefill = []
    elif task.kind == Kind.ENTITY:
        supplied = Prediction.objects.filter(sentence=task.sentence_id).values_list("spans", flat=True).first()
        task.prefill = [span for span in (task.prefill if supplied is None else supplied) if span[2] in names]
    task.state, task.opened_at = TaskState.OPEN, timezone.now()
    if task.kind == Kind.ENTITY:
        task.label_set = label_set_of(task.project, names)
    task.save()


def tasks_take_back(tasks: QuerySet[Task]) -> None:
    """Return the open ones to the queue. With a new key, the copies left behind are nobody's."""
    for task in tasks.filter(state=TaskState.OPEN):
        task.annotations.update(task=None)  # withdrawn answers stay in the history, even if a round drops the task
        task.key, task.state = uuid.uuid4(), TaskState.QUEUED
        task.assignee = task.draft = task.opened_at = task.postponed_at = None
        task.studio_id = task.studio_score = task.studio_seen_at = None
        task.ahead = task.studio_behind = False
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
    turns = task.turns().filter(Q(program="") | Q(turn=0))
    wanted = 2 if task.blind else 1
    if (
        turns.filter(state=TaskState.SKIPPED).count() < MOST_SKIPS
        and turns.exclude(state=TaskState.SKIPPED).count() < wanted
    ):
        _add_turn(task, reason="A colleague skipped it")
