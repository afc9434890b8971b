"""The answer to "does this contract have this topic?", as every page, filter and sheet gives it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Case, Count, Exists, Max, OuterRef, Q, QuerySet, Sum, When

from annotation.models import Document, DocumentState, Label, Project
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


def _cells(clauses: QuerySet[StoredClause]) -> QuerySet[Any]:
    """The strongest standing and the best probability by topic and contract. One index holds all that this reads."""
    standing = clauses.exclude(decision=Decision.REJECTED).order_by()
    return standing.values_list("topic", "document").annotate(strength=Max(_STRENGTH), best=Max("probability"))


def findings_of(
    project: Project, topics: Sequence[Label], documents: Sequence[int] | None = None
) -> dict[int, dict[int, TopicAnswer]]:
    """Give each topic's answer in these contracts, or in all: by topic id and then by document id.

    A contract in a language that the models have not learnt is not searched, unless something is found in it.
    """
    contracts = project.documents.contracts().order_by("pk")
    clauses = StoredClause.objects.filter(topic__in=topics)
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
    for topic_id, document, strength, probability in _cells(clauses):
        finding = _BY_STRENGTH[strength]
        if document in searched and (finding in FOUND or topic_id in searched[document]):
            answers[topic_id][document] = TopicAnswer(finding, 1.0 if finding == Finding.CONFIRMED else probability)
    return answers


class TopicTally(NamedTuple):
    contracts: dict[str, int]
    """By finding."""
    expected: float
    """The sum of the probabilities of the contracts that were searched and are not found."""


def _covering(searched_for: dict[int | None, set[int]], topic: Label) -> tuple[int, ...]:
    """The ids of the search settings that include a topic."""
    return tuple(pk for pk, topics in searched_for.items() if pk and topic.pk in topics)


def _not_searched_by(project: Project, settings: Sequence[int]) -> QuerySet[Document]:
    searches = ClauseSearch.objects.filter(search_settings__in=settings, foreign_language="")
    return project.documents.contracts().exclude(pk__in=searches.values("document"))


def findings_count(clauses: QuerySet[StoredClause]) -> Counter[str]:
    """Count the findings that these passages make, and as `expected` add up the chances of those not found."""
    counts = {finding: Count("document", filter=Q(strength=rank)) for rank, finding in enumerate(_BY_STRENGTH)}
    return Counter(_cells(clauses).aggregate(**counts, expected=Sum("best", filter=Q(strength__lt=2), default=0.0)))


def tallies_of(project: Project, topics: Sequence[Label]) -> dict[int, TopicTally]:
    """Sum up `findings_of` for all contracts, in the database: by topic id."""
    searched_for, total, tallies = _searched_for(project), project.documents.contracts().count(), {}
    count_unsearched = cache(lambda settings: _not_searched_by(project, settings).count())
    added = StoredClause.objects.filter(topic__in=topics, decision=Decision.ADDED).order_by()
    no_contracts = set(added.filter(document__state=DocumentState.IMPORTED).values_list("document", flat=True))
    for topic in topics:
        settings = _covering(searched_for, topic)
        counts, not_searched = (
            findings_count(topic.clauses.exclude(document__in=no_contracts)),
            count_unsearched(settings),
        )
        if not_searched:
            outside = findings_count(topic.clauses.filter(document__in=_not_searched_by(project, settings)))
            not_searched -= sum(outside.pop(finding) for finding in FOUND)
            counts.subtract(outside)
        without_passages = total - not_searched - sum(counts[finding] for finding in _BY_STRENGTH)
        counts.update({Finding.NONE: without_passages, Finding.NOT_SEARCHED: not_searched})
        expected = counts["expected"] + UNSEEN_CHANCE * without_passages
        tallies[topic.pk] = TopicTally({finding.value: counts[finding] for finding in Finding}, expected)
    return tallies


def with_finding(project: Project, topic: Label, findings: Collection[str]) -> Q:
    """Select the documents whose answer on a topic is one of these."""
    unsearched = Q(pk__in=_not_searched_by(project, _covering(_searched_for(project), topic)))
    confirmed, found, listed = (
        Q(pk__in=topic.clauses.filter(condition).values("document"))
        for condition in (CONFIRMED, Q(likely=True), Q(relevant=True))
    )
    conditions = {
        Finding.CONFIRMED: confirmed,
        Finding.LIKELY: found & ~confirmed,
        Finding.TO_CHECK: listed & ~found & ~unsearched,
        Finding.NONE: ~listed & ~unsearched,
        Finding.NOT_SEARCHED: unsearched & ~found,
    }
    return found if set(findings) == set(FOUND) else reduce(or_, (conditions[Finding(one)] for one in findings))
