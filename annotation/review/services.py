"""What the review of entities and of topics share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.labelling.cases import cases_refresh
from annotation.models import Annotation, Case, Kind, Origin, Project, Sentence
from annotation.models.activity import Action


def case_page(kind: str) -> str:
    """The name of the page on which a sentence's answers of this kind are decided."""
    return "topic-case" if kind == Kind.TOPIC else "case"


@dataclass(frozen=True)
class Reviewed:
    sentence: Sentence
    case: Case | None
    history: Sequence[Annotation]
    """Every revision, oldest first."""

    @property
    def revision(self) -> int:
        return self.history[-1].pk if self.history else 0

    def decided_by(self, reviewer: User, spans: list[list[Any]]) -> Annotation | None:
        """The last revision if it is this very decision, so that a second click makes no second one."""
        last = self.history[-1] if self.history and self.case is None else None
        same = last and (last.origin, last.author, last.spans) == (Origin.ADJUDICATED, reviewer, spans)
        return last if same else None

    def check(self, revision: int | None, *, answered: bool) -> None:
        if not answered:
            raise RefusedError("Nobody has answered this sentence, so there is nothing to decide.")
        if revision is not None and revision != self.revision:
            raise RefusedError("Someone answered or decided this sentence meanwhile. Look at it again.")


def case_after(project: Project, case: Case | None) -> Case | None:
    """The next in the queue, going round from the end to the start."""
    if case is None:
        return project.cases.first()
    later = Q(rank__gt=case.rank) | Q(rank=case.rank, sentence__gt=case.sentence_id)
    later |= Q(rank=case.rank, sentence=case.sentence_id, kind__gt=case.kind)
    return project.cases.filter(later).first() or project.cases.first()


def decision_record(decision: Annotation) -> None:
    cases_refresh(decision.project, [decision.sentence_id], kind=decision.kind)
    what = "topics" if decision.kind == Kind.TOPIC else "marks"
    summary = f"Decided the {what} of sentence {decision.sentence_id}."
    activity_record(decision.project, Action.ANSWER, summary, by=decision.author)
