"""Agreement on entities, between people who marked the same sentences on their own."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.agreement.findings import Effort, with_habits
from annotation.labelling.gold.origins import ANNOTATORS
from annotation.models import Annotation, Kind, Origin, Outcome, Project
from models.agreement.counting import Rated
from models.agreement.report import Json, agreement_report
from models.text.spans import Span


def known_answers(project: Project) -> QuerySet[Annotation]:
    """Every revision by someone known, and those of programs that asked to be compared."""
    compared = Q(origin__in=ANNOTATORS) | Q(origin=Origin.MODEL, independent=True, task__isnull=False)
    return project.annotations.filter(compared).exclude(author=None, annotator="")


def _answers(project: Project) -> QuerySet[Annotation]:
    return known_answers(project).filter(kind=Kind.ENTITY)


def _rated(project: Project, usernames: dict[int, str]) -> list[Rated]:
    """Each person's last independent answer. One that was changed after seeing a colleague's counts as it stood."""
    in_use = frozenset(project.label_names())
    label_sets = {pk: frozenset(names) for pk, names in project.label_sets.values_list("pk", "names")}

    @lru_cache
    def shared(ids: tuple[int, ...]) -> frozenset[str]:
        return in_use.intersection(*(label_sets[pk] for pk in ids))

    revisions = _answers(project).filter(independent=True, prefilled=False).order_by("sentence_id", "pk")
    # As text, because most answers are empty or equal to a colleague's and need no decoding.
    rows = revisions.values_list(
        *("sentence_id", "sentence__content", "sentence__start", "author_id", "annotator", "outcome"),
        *("pk", "label_set_id", Cast("spans", TextField())),
    )
    dated, labelled = [], Outcome.LABELLED.value
    for (key, text, start), group in groupby(rows.iterator(5000), key=itemgetter(0, 1, 2)):
        latest = {usernames.get(row[3], row[4]): row[5:] for row in group}
        answers = [(name, *answer) for name, (outcome, *answer) in sorted(latest.items()) if outcome == labelled]
        if len(answers) < 2:
            continue
        raters, ids, looked_for, marks = zip(*answers, strict=True)
        if labels := shared(looked_for):
            spans = {
                mark: [Span(a - start, b - start, label) for a, b, label in json.loads(mark) if label in labels]
                for mark in set(marks) - {"[]"}
            }
            dated.append((max(ids), Rated(key, text, raters, [spans.get(mark, ()) for mark in marks], labels)))
    return [rated for _, rated in sorted(dated, key=itemgetter(0))]


def _efforts(project: Project, usernames: dict[int, str]) -> Iterator[Effort]:
    current = _answers(project).filter(current=True, outcome=Outcome.LABELLED).order_by()
    columns = ("author_id", "annotator", "seconds")
    suggested = {"prefilled": True, "origin": Origin.PERSON}
    for author, annotator, seconds in current.exclude(**suggested).values_list(*columns).iterator(5000):
        yield Effort(usernames.get(author, annotator), seconds, None)
    prefilled = current.filter(**suggested).values_list(*columns, "spans", "sentence__start", "task__prefill")
    for author, annotator, seconds, spans, start, prefill in prefilled.iterator(5000):
        kept = sorted(prefill or []) == [[first - start, stop - start, label] for first, stop, label in spans]
        yield Effort(usernames.get(author, annotator), seconds, kept)


def entity_agreement(project: Project) -> Json:
    usernames = dict(User.objects.values_list("pk", "username"))
    return with_habits(agreement_report(_rated(project, usernames)), _efforts(project, usernames))
