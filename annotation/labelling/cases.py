"""Keeps the review queue in step with the answers."""

from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

from django.db.models import Max

from annotation.labelling.gold.entities import Opinion, settle
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import Judgement, marked_in, settle_topics
from annotation.labelling.labels import label_sets_within, topic_names
from annotation.models import Annotation, Case, Concern, Kind, Origin, Outcome, Project, Split
from models.text.spans import Span

CHUNK = 5000


def cases_refresh(project: Project, sentence_ids: Collection[int] | None = None) -> None:
    """Call with the project's lock, for the sentences whose answers changed or, if its labels did, for all."""
    if sentence_ids is None:
        project.agreement_points.update(last_annotation=0)  # agreement, too, was measured on other labels
        answered = project.annotations.filter(current=True, origin__in=BY_PEOPLE).order_by()
        sentence_ids = set(answered.values_list("sentence_id", flat=True))
    ids = sorted(sentence_ids)
    for chunk in (ids[first : first + CHUNK] for first in range(0, len(ids), CHUNK)):
        Case.objects.filter(sentence__in=chunk).delete()
        Case.objects.bulk_create([*_cases_among(project, chunk), *_topic_cases_among(project, chunk)])


def _cases_among(project: Project, sentence_ids: list[int]) -> list[Case]:
    labels = frozenset(project.label_names())
    label_sets = {pk: frozenset(names) for pk, names in project.label_sets.values_list("pk", "names")}
    rows = (
        Annotation.objects.filter(sentence__in=sentence_ids, current=True, kind=Kind.ENTITY, origin__in=BY_PEOPLE)
        .order_by("sentence_id")
        .values_list("sentence_id", "sentence__content", "sentence__start", "origin", "outcome", "label_set", "spans")
    )
    cases = []
    for (sentence_id, text, start), group in groupby(rows, key=itemgetter(0, 1, 2)):
        answers = [row[3:] for row in group]
        opinions = [
            Opinion(origin, label_sets[label_set], [Span(*span).shifted(-start) for span in spans])
            for origin, outcome, label_set, spans in answers
            if outcome == Outcome.LABELLED
        ]
        decided = any(opinion.origin == Origin.ADJUDICATED for opinion in opinions)
        if opinions and settle(text, opinions, labels) is None:
            cases.append(Case(project=project, sentence_id=sentence_id, concern=Concern.DISPUTE))
        elif not decided and any(outcome == Outcome.SET_ASIDE for _, outcome, *_ in answers):
            cases.append(Case(project=project, sentence_id=sentence_id, concern=Concern.SET_ASIDE))
    return cases


def _topic_cases_among(project: Project, sentence_ids: list[int]) -> list[Case]:
    given = Annotation.objects.filter(sentence__in=sentence_ids, current=True, kind=Kind.TOPIC, origin__in=BY_PEOPLE)
    rows = list(
        given.order_by("sentence_id", "pk").values_list("sentence_id", "origin", "outcome", "label_set", "spans")
    )
    label_sets, cases = label_sets_within(project, topic_names(project)) if rows else {}, []
    for sentence_id, group in groupby(rows, key=itemgetter(0)):
        answers = [(outcome, Judgement(by, label_sets[of], marked_in(spans))) for _, by, outcome, of, spans in group]
        settled = settle_topics(judgement for outcome, judgement in answers if outcome == Outcome.LABELLED)
        decided = {topic for topic, (origin, _) in settled.items() if origin == Origin.ADJUDICATED}
        if any(relevant is None for _, relevant in settled.values()):
            cases.append(Case(project=project, sentence_id=sentence_id, kind=Kind.TOPIC, concern=Concern.DISPUTE))
        elif any(outcome == Outcome.SET_ASIDE and judgement.looked_for - decided for outcome, judgement in answers):
            cases.append(Case(project=project, sentence_id=sentence_id, kind=Kind.TOPIC, concern=Concern.SET_ASIDE))
    return cases


def last_revision(project: Project) -> int:
    return int(project.annotations.aggregate(last=Max("pk", default=0))["last"])


def label_errors_replace(project: Project, suggestions: dict[int, list[Span]], *, as_of: int) -> int:
    """Swap the suspected label errors for these, strongest first. Call with the project's lock.

    A sentence answered or decided after revision `as_of` is passed over, and so is any on the test side, where a
    model must never sway the answer.
    """
    project.cases.filter(concern=Concern.LABEL_ERROR).delete()
    free = project.sentences.filter(pk__in=suggestions, split=Split.TRAINING).exclude(cases__kind=Kind.ENTITY)
    since = project.annotations.filter(kind=Kind.ENTITY, pk__gt=as_of)
    untouched = set(free.exclude(pk__in=since.values("sentence")).values_list("pk", flat=True))
    suspects = [
        Case(project=project, sentence_id=pk, concern=Concern.LABEL_ERROR, rank=rank, suggestion=[s[:3] for s in spans])
        for rank, (pk, spans) in enumerate(suggestions.items(), 1)
        if pk in untouched
    ]
    return len(Case.objects.bulk_create(suspects))
