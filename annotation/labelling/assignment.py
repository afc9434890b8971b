"""Chooses each person's next task."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotation.labelling.queue import Pick, pattern_prefill, pool, task_from
from annotation.models import Member, Project, Purpose, Role, Task, TaskState
from annotation.projects.services import label_set_of, project_lock
from models.text.spans import Span

POSTPONE_FOR = timedelta(hours=1)
MOST_SKIPS = 2


@transaction.atomic
def task_next(project: Project, user: User, *, labels: list[str] | None = None) -> Task | None:
    """The task that the person has open, or else a new one. None only when every sentence has been asked.

    `labels` are the ones on the person's screen, where they may lag behind the project's.
    """
    project = project_lock(project)
    own = project.tasks.filter(assignee=user, state=TaskState.OPEN).order_by(F("postponed_at").asc(nulls_first=True))
    unfinished = own.first()
    if unfinished and not (unfinished.postponed_at and unfinished.postponed_at > timezone.now() - POSTPONE_FOR):
        return unfinished
    task = _second_turn(project, user) or first_turn(project)
    if task is None:
        return unfinished
    _hand_out(project, task, user, labels or project.label_names())
    return task


def _second_turn(project: Project, user: User) -> Task | None:
    seen = Task.objects.filter(sentence=OuterRef("sentence"), kind=OuterRef("kind"), assignee=user)
    return project.tasks.filter(~Exists(seen), state=TaskState.QUEUED, turn__gt=0).order_by("pk").first()


def first_turn(project: Project) -> Task | None:
    waiting = project.tasks.filter(state=TaskState.QUEUED, turn=0).order_by("rank", "pk")
    audit = waiting.filter(purpose=Purpose.AUDIT).first() if project.audit_percent else None
    if audit and is_due(project, "audit_credit", project.audit_percent):
        return audit
    requested = waiting.filter(purpose=Purpose.REQUESTED).first()
    return requested or waiting.filter(purpose=Purpose.SAMPLED).first() or _stopgap(project) or audit


def _stopgap(project: Project) -> Task | None:
    """With the queue empty, nobody waits for a job: the patterns choose."""
    sentence = pool(project).order_by("-promise").first()
    if sentence is None:
        return None
    prefill = pattern_prefill(Span(*hit) for hit in sentence.hints)
    pick = Pick(sentence.pk, "Chosen by the patterns while the queue was empty", prefill)
    return task_from(project, pick, chosen_by="patterns")


def _hand_out(project: Project, task: Task, user: User, names: list[str]) -> None:
    doubled = (
        task.turn == 0 and _has_colleague(project, user) and is_due(project, "double_credit", project.double_percent)
    )
    task.blind = task.blind or doubled
    task.prefill = [] if task.blind else [span for span in task.prefill if span[2] in names]
    task.assignee, task.state, task.opened_at = user, TaskState.OPEN, timezone.now()
    task.label_set = label_set_of(project, names)
    task.save()
    if doubled:
        _add_turn(task, reason="A second opinion, to measure agreement")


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
    last = Task.objects.filter(sentence=task.sentence_id, kind=task.kind).latest("turn")
    turn_after(task, last.turn, reason=reason).save()


def turn_after(task: Task, last_turn: int, *, reason: str) -> Task:
    return Task(
        project_id=task.project_id,
        sentence_id=task.sentence_id,
        kind=task.kind,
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
    turns = Task.objects.filter(sentence=task.sentence_id, kind=task.kind)
    wanted = 2 if task.blind else 1
    if (
        turns.filter(state=TaskState.SKIPPED).count() < MOST_SKIPS
        and turns.exclude(state=TaskState.SKIPPED).count() < wanted
    ):
        _add_turn(task, reason="A colleague skipped it")
