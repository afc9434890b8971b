"""Keeps the review queue in step with the answers."""

from collections import Counter
from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

from django.db.models import Max

from annotation.labelling.gold.entities import Opinion, gold_labels, settle
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import Judgement, marked_in, settle_topics
from annotation.labelling.labels import label_sets_within, topic_names
from annotation.models import Annotation, Case, Concern, Kind, Origin, Outcome, Project, Split
from models.text.spans import Span

CHUNK = 5000


def cases_refresh(project: Project, sentence_ids: Collection[int] | None = None, *, kind: str | None = None) -> None:
    """Bring the review queue up to date. Call with the project's lock.

    Give the sentences whose answers changed and the kind of those answers, or nothing if the labels changed.
    """
    cases = Case.objects.filter(kind=kind) if kind else Case.objects.all()
    if sentence_ids is None:
        project.agreement_points.update(last_annotation=0)  # agreement, too, was measured on other labels
        answered = project.annotations.filter(current=True, origin__in=BY_PEOPLE).order_by()
        sentence_ids = set(answered.values_list("sentence_id", flat=True))
        cases = cases.exclude(pk__in=_suspicions_that_stand(project))
    finders = [
        find for of, find in ((Kind.ENTITY, _cases_among), (Kind.TOPIC, _topic_cases_among)) if kind in (None, of)
    ]
    ids = sorted(sentence_ids)
    for chunk in (ids[first : first + CHUNK] for first in range(0, len(ids), CHUNK)):
        cases.filter(sentence__in=chunk).delete()
        Case.objects.bulk_create(
            [case for find in finders for case in find(project, chunk)],
            update_conflicts=True,
            unique_fields=["sentence", "kind"],
            update_fields=["concern", "rank", "suggestion"],
        )


def _suspicions_that_stand(project: Project) -> list[int]:
    """The suspected label errors where the answer and the model differ on a label that is still in use."""
    labels = project.label_names()
    suspected = {case.sentence_id: case for case in project.cases.filter(concern=Concern.LABEL_ERROR)}
    return [
        suspected[gold.sentence_id].pk
        for gold in gold_labels(project, origins=BY_PEOPLE, sentence__in=suspected)
        if {tuple(span) for span in suspected[gold.sentence_id].suggestion or () if span[2] in labels}
        != {span[:3] for span in gold.spans}
    ]


def _cases_among(project: Project, sentence_ids: list[int]) -> list[Case]:
    rows = list(
        Annotation.objects.filter(sentence__in=sentence_ids, current=True, kind=Kind.ENTITY, origin__in=BY_PEOPLE)
        .order_by("sentence_id")
        .values_list("sentence_id", "sentence__content", "sentence__start", "origin", "outcome", "label_set", "spans")
    )
    # An answer that is usable and stands alone needs nobody, and most do.
    counts = Counter(row[0] for row in rows)
    rows = [row for row in rows if counts[row[0]] > 1 or row[4] == Outcome.SET_ASIDE]
    if not rows:
        return []
    labels = frozenset(project.label_names())
    label_sets = {pk: frozenset(names) for pk, names in project.label_sets.values_list("pk", "names")}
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
