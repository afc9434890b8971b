"""The queue of passages that a reviewer checks, best first across contracts and topics."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Substr
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import DocumentText, Label, Project
from annotation.models.activity import Action
from diligence.report.rows import Report
from diligence.review.clauses import clause_decide, clause_undo
from diligence.review.services import contract_edit
from training.clauses.findings import CONFIRMED, TO_CHECK, Finding, findings_count
from training.models.clauses import Decision, StoredClause

WAITING_A_TOPIC = 60
JUDGED_A_TOPIC = 150
CONTEXT = 700
"""Characters shown on each side of a passage."""


@dataclass
class CheckingQueue:
    """One accepted passage settles a contract on a topic, so its others wait unless `further` asks for them."""

    report: Report
    further: bool = False
    skipped: tuple[int, ...] = ()

    def _undecided(self, *, further: bool) -> QuerySet[StoredClause]:
        settled = Exists(StoredClause.objects.filter(CONFIRMED, document=OuterRef("document"), topic=OuterRef("topic")))
        return self.report.clauses().filter(settled if further else ~settled, relevant=True, decision="")

    @property
    def waiting(self) -> QuerySet[StoredClause]:
        return self._undecided(further=self.further)

    @cached_property
    def left(self) -> tuple[int, int]:
        """Count the open findings, each a topic in a contract: the likely ones, and the others."""
        counts = findings_count(self.waiting if self.further else self.report.clauses())
        return counts[Finding.LIKELY], counts[Finding.TO_CHECK]

    @property
    def further_likely(self) -> int:
        """Count the likely passages in contracts that are already confirmed."""
        return self._undecided(further=True).filter(likely=True).count()

    @cached_property
    def ranked(self) -> list[tuple[float, int]]:
        """Each topic's best waiting passages, by the chance that the decisions so far give them, and their ids."""
        return sorted((one for topic in self.report.topics for one in self._ranked(topic)), reverse=True)

    def _ranked(self, topic: Label) -> list[tuple[float, int]]:
        from models.clauses.checking import QueuedPassage, reranked  # SciPy would slow the site's start.

        columns = ("document", "text", "probability")
        best = self.waiting.filter(topic=topic).exclude(pk__in=self.skipped).order_by("-probability", "pk")
        waiting = list(best.values_list("pk", *columns)[:WAITING_A_TOPIC])
        read = topic.clauses.filter(decision__in=(Decision.ACCEPTED, Decision.REJECTED), decided_at__isnull=False)
        judged = read.exclude(probability=None).order_by("-decided_at").values_list(*columns, "likely")
        chances = reranked(
            [QueuedPassage(*row[1:]) for row in waiting],
            [QueuedPassage(*row) for row in judged[: JUDGED_A_TOPIC if waiting else 0]],
        )
        return [(chance, row[0]) for chance, row in zip(chances.tolist(), waiting, strict=True)]


def surroundings(clause: StoredClause) -> tuple[str, str]:
    """Fetch the words before and after a passage."""
    start = max(0, clause.start - CONTEXT)
    parts = Substr("content", start + 1, clause.start - start), Substr("content", clause.end + 1, CONTEXT)
    before, after = DocumentText.objects.filter(pk=clause.document.text_id or 0).values_list(*parts).first() or ("", "")
    return (
        f"… {before.partition(' ')[2]}" if start else before,
        f"{after.rpartition(' ')[0]} …" if len(after) == CONTEXT else after,
    )


def last_decision(project: Project, user: User) -> StoredClause | None:
    """Find what Undo would take back for this person."""
    return project.clauses.filter(decided_by=user).select_related("topic", "document").order_by("-decided_at").first()


def passage_check(clause: StoredClause, *, accept: bool, says: list[str] | None, by: User) -> None:
    """Decide a passage from the queue. A second click does nothing, and a colleague's decision stands."""
    with contract_edit(clause.document, by=by, revision=None, even_if_signed=True):
        earlier = clause.document.clauses.filter(pk=clause.pk, decided_by__isnull=False).first()
        if earlier is None:
            clause_decide(clause, accept=accept, by=by, says=says)
        elif earlier.decided_by != by:
            raise RefusedError(f"{earlier.decided_by} had just decided that passage, so your answer was not saved.")


@transaction.atomic
def rest_dismiss(report: Report, *, by: User) -> int:
    """Reject, unread, every passage that is only to check. Nobody read them, so no model learns from this."""
    project_lock(report.project)
    rest = report.clauses().filter(TO_CHECK, decision="")
    count = rest.update(decision=Decision.DISMISSED, relevant=False, decided_by=by, decided_at=timezone.now())
    if count:
        activity_record(report.project, Action.REVIEW, f"Rejected the remaining passages unread ({count:,}).", by=by)
    return count


@transaction.atomic
def decision_undo(clause: StoredClause, *, by: User) -> None:
    """Take back this person's decision on a passage, with all that were rejected unread together with it."""
    own = project_lock(clause.project).clauses.filter(decided_by=by, decided_at=clause.decided_at)
    if clause.decision == Decision.DISMISSED:
        if count := own.update(decision="", relevant=True, decided_by=None, decided_at=None):
            said = f"Brought back the passages that were rejected unread ({count:,})."
            activity_record(clause.project, Action.REVIEW, said, by=by)
    elif own.filter(pk=clause.pk).exists():
        with contract_edit(clause.document, by=by, revision=None, even_if_signed=True):
            clause_undo(clause)
