"""What an admin can do about recall: enlarge the audit, stop a round, or adopt a cut-off."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue.topics import recall_tasks_withdraw
from annotation.models import Job, Label, Project, Purpose, Task, TaskState
from annotation.models.activity import Action
from diligence.job_table import DiligenceJob
from diligence.models.recall import RoundState
from diligence.recall.statements import statements_of
from training.topics.services import cutoff_adopt

ROUND_SIZE, SMALLEST_ROUND, LARGEST_ROUND = 500, 50, 20_000
CUTOFF_CHOICES = ("likely", "assured", "own")


def audit_tasks(project: Project) -> QuerySet[Task]:
    """The tasks of the sentence audit."""
    return project.tasks.filter(purpose=Purpose.RECALL)


def round_progress(project: Project) -> dict[str, int] | None:
    """Count the open round's sentences and those that are done, or return None if there is no round."""
    round = project.recall_rounds.filter(state=RoundState.OPEN).first()
    if round is None:
        return None
    waiting = audit_tasks(project).filter(turn=0, state__in=(TaskState.QUEUED, TaskState.OPEN)).count()
    return {"size": round.size, "done": max(round.size - waiting, 0)}


def require_no_round(project: Project) -> None:
    """Refuse while a round of sentences is open."""
    if project.recall_rounds.filter(state=RoundState.OPEN).exists():
        raise RefusedError("A round of the audit is under way. Finish or stop it first.")


@transaction.atomic
def round_request(project: Project, *, size: int = ROUND_SIZE, topics: Iterable[Label] = (), send: bool = True) -> Job:
    """Ask for more sentences to be drawn.

    The draws aim at these topics, or at all. Either way each sentence is asked about every topic.
    """
    if not SMALLEST_ROUND <= size <= LARGEST_ROUND:
        raise RefusedError(f"A round has from {SMALLEST_ROUND} to {LARGEST_ROUND:,} sentences.")
    require_no_round(project)
    activity_record(project, Action.SETTINGS, f"Asked for {size:,} sentences to audit recall.")
    options = {"size": size, "topics": [topic.pk for topic in topics]}
    return job_enqueue(project, DiligenceJob.RECALL_DRAW, options=options, send=send)


@transaction.atomic
def round_stop(project: Project) -> None:
    """Stop the open round.

    Its answers are kept, and count with the next round, which asks its remaining sentences too.
    """
    if not project_lock(project).recall_rounds.filter(state=RoundState.OPEN).update(state=RoundState.STOPPED):
        raise RefusedError("No round of the audit is under way.")
    recall_tasks_withdraw(project)
    activity_record(project, Action.SETTINGS, "Stopped a round of the recall audit.")


def cutoff_choose(topic: Label, choice: str) -> None:
    """Adopt a cut-off that the audit offers, or go back to the model's own."""
    if choice == "own":
        cutoff_adopt(topic, None)
        activity_record(topic.project, Action.SETTINGS, f"Went back to the model's own cut-off for {topic.title}.")
        return
    figures = statements_of(topic.project, [topic])[0].figures
    if not figures or choice not in figures["cutoffs"]:
        raise RefusedError(f"The audit offers no such cut-off for {topic.name}.")
    offer = figures["cutoffs"][choice]
    cutoff_adopt(topic, offer["cutoff"])
    said = f"Lowered the cut-off for {topic.title}, which adds {offer['sentences']:,} sentences to check."
    activity_record(topic.project, Action.SETTINGS, said)
