"""How far each topic has come."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import marked_in
from annotation.labelling.labels import label_sets_within, topics_of
from annotation.models import DocumentState, Kind, Label, Outcome, Project
from training.clauses.finder import Finder
from training.evaluation.services import promoted_quality
from training.models.clauses import StoredClause


@dataclass(frozen=True)
class TopicProgress:
    topic: Label
    model: str | None
    """None until one has learned the topic."""
    cutoff: float | None
    searched: int
    """Contracts, by whichever model."""
    contracts: int
    """Those in which it is confirmed or likely."""
    passages: int
    answers: int
    relevant_answers: int
    agreement: dict[str, Any] | None
    quality: dict[str, Any] | None
    """On the test set."""


def contracts_read(project: Project) -> int:
    """Count the contracts that can be searched."""
    return project.documents.filter(state=DocumentState.READ).count()


def _answers(project: Project, names: list[str]) -> tuple[Counter[str], Counter[str]]:
    given = project.annotations.filter(kind=Kind.TOPIC, current=True, outcome=Outcome.LABELLED, origin__in=BY_PEOPLE)
    label_sets, asked = label_sets_within(project, names), Counter[str]()
    for label_set, count in given.values_list("label_set").annotate(Count("pk")).order_by():
        asked.update(dict.fromkeys(label_sets.get(label_set, ()), count))
    marks = given.exclude(spans=[]).order_by().values_list("spans", flat=True)
    return asked, Counter(name for spans in marks for name in marked_in(spans))


def topics_progress(project: Project) -> list[TopicProgress]:
    """Sum up each topic's search, answers and quality."""
    topics, finder = topics_of(project), Finder.in_force(project)
    models, searched, cutoffs = dict(zip(finder.names, finder.models, strict=True)), Counter[int](), {}
    for search_settings in project.search_settings.annotate(done=Count("searches")).order_by("pk"):
        searched.update({column[0]: search_settings.done for column in search_settings.columns})
        pairs = zip(search_settings.columns, search_settings.cutoffs, strict=True)
        cutoffs = {column[0]: cutoff for column, cutoff in pairs if column in finder.columns}
    relevant = StoredClause.objects.filter(topic__in=topics, likely__in=[True]).values_list("topic").order_by()
    found = {pk: counts for pk, *counts in relevant.annotate(Count("document", distinct=True), Count("pk"))}
    asked, marked = _answers(project, [topic.name for topic in topics])
    measured = project.agreement_points.values_list("topics", flat=True).last() or []
    agreement, quality = {row["topic"]: row for row in measured}, promoted_quality(project, Kind.TOPIC)
    return [
        TopicProgress(
            topic,
            models.get(topic.name),
            cutoffs.get(topic.pk),
            searched[topic.pk],
            found.get(topic.pk, (0, 0))[0],
            found.get(topic.pk, (0, 0))[1],
            asked[topic.name],
            marked[topic.name],
            agreement.get(topic.name),
            quality.get(topic.name),
        )
        for topic in topics
    ]
