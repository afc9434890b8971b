"""The answer to "does this contract have this topic?", as every page, filter and sheet gives it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import models
from django.db.models import Case, Exists, Max, OuterRef, Q, When

from annotation.models import Label, Project
from training.models.clauses import CONFIRMING, REJECTING, ClauseSearch, Decision, StoredClause


class Finding(models.TextChoices):
    CONFIRMED = "confirmed", "Confirmed"
    LIKELY = "likely", "Likely"
    TO_CHECK = "to_check", "To check"
    NONE = "none", "None found"
    NOT_SEARCHED = "not_searched", "Not searched"


FOUND = (Finding.CONFIRMED, Finding.LIKELY)
CONFIRMED = Q(decision__in=CONFIRMING)
TO_CHECK = Q(relevant=True, likely=False)
REJECTED = Q(decision__in=REJECTING)
UNSEEN_CHANCE = 0.005
"""That a contract has a topic on which none of its passages came near the cut-off."""

_BY_STRENGTH = (Finding.NONE, Finding.TO_CHECK, Finding.LIKELY, Finding.CONFIRMED)
_STRENGTH = Case(When(CONFIRMED, then=3), When(likely=True, then=2), When(relevant=True, then=1), default=0)


class TopicAnswer(NamedTuple):
    finding: Finding
    probability: float | None = None
    """That the contract has the topic. None where it was not searched."""


_NOTHING = TopicAnswer(Finding.NONE, UNSEEN_CHANCE)
_NOT_SEARCHED = TopicAnswer(Finding.NOT_SEARCHED)


def _searched_for(project: Project) -> dict[int | None, set[int]]:
    """The topics' ids by search settings."""
    used = project.search_settings.filter(Exists(ClauseSearch.objects.filter(search_settings=OuterRef("pk"))))
    return defaultdict(
        set, {pk: {column[0] for column in columns} for pk, columns in used.values_list("pk", "columns")}
    )


def findings_of(
    project: Project, topics: Sequence[Label], documents: Sequence[int] | None = None
) -> dict[int, dict[int, TopicAnswer]]:
    """Give each topic's answer in these contracts, or in all: by topic id and then by document id.

    A contract in a language that the models have not learnt is not searched, unless something is found in it.
    """
    contracts = project.documents.contracts().order_by("pk")
    clauses = StoredClause.objects.filter(topic__in=topics).exclude(decision=Decision.REJECTED).order_by()
    if documents is not None:
        contracts = contracts.filter(pk__in=documents)
        clauses = clauses.filter(document__in=documents)
    searched_for = _searched_for(project)
    searches = contracts.values_list("pk", "clause_search__search_settings", "clause_search__foreign_language")
    searched = {pk: () if language else searched_for[settings] for pk, settings, language in searches}
    answers = {
        topic.pk: {pk: _NOTHING if topic.pk in covered else _NOT_SEARCHED for pk, covered in searched.items()}
        for topic in topics
    }
    best = clauses.values_list("topic", "document").annotate(strength=Max(_STRENGTH), best=Max("probability"))
    for topic_id, document, strength, probability in best:
        finding = _BY_STRENGTH[strength]
        if document in searched and (finding in FOUND or topic_id in searched[document]):
            answers[topic_id][document] = TopicAnswer(finding, 1.0 if finding == Finding.CONFIRMED else probability)
    return answers
