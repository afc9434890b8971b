"""Agreement in a project, between people who labelled the same sentences on their own and with no suggestions."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from annotation.agreement.findings import Effort, example_keys, with_habits, with_quotations, with_warnings
from annotation.agreement.topics import topic_agreement, topic_warnings
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.models import AgreementPoint, Annotation, JobState, Kind, Origin, Outcome, Project, Sentence
from models.agreement.counting import Rated
from models.agreement.report import Json, agreement_report
from models.text.spans import Span

HEADLINE = ("sentences", "tokens", "cohen_kappa", "marked_kappa")
# While people label, measuring takes at most a tenth of the time.
REST_FACTOR = 10


def _known_answers(project: Project) -> QuerySet[Annotation]:
    """Every revision by someone known."""
    return project.annotations.filter(origin__in=[Origin.PERSON, Origin.IMPORTED]).exclude(author=None, annotator="")


def _answers(project: Project) -> QuerySet[Annotation]:
    return _known_answers(project).filter(kind=Kind.ENTITY)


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


def _measured(project: Project) -> Json:
    usernames = dict(User.objects.values_list("pk", "username"))
    return with_habits(agreement_report(_rated(project, usernames)), _efforts(project, usernames))


def _presented(project: Project, report: Json, topics: list[Json]) -> Json:
    texts = dict(Sentence.objects.filter(pk__in=example_keys(report)).values_list("pk", "content"))
    titles = {label.name: label.title for label in project.entity_labels()}
    report = with_warnings(with_quotations(report, texts), project.agreement_threshold, titles)
    return report | {"topics": topics, "warnings": report["warnings"] + topic_warnings(topics, report["threshold"])}


def agreement_measure(project: Project) -> Json:
    """As it is now. The last job's figures serve if nothing has changed since."""
    measured = project.agreement_points.values_list("last_annotation", flat=True).last()
    job = project.jobs.filter(kind="agreement").first()
    unchanged = (
        measured and job and job.state == JobState.DONE and not _known_answers(project).filter(pk__gt=measured).exists()
    )
    if unchanged and (latest := agreement_latest(project)):
        return latest
    return _presented(project, _measured(project), topic_agreement(project))


def agreement_latest(project: Project) -> Json | None:
    """As the last job found it."""
    point = project.agreement_points.last()
    return _presented(project, point.report, point.topics) if point and point.report else None


def agreement_job(run: Run) -> dict[str, object]:
    project = run.job.project
    last = _known_answers(project).aggregate(last=Max("pk", default=0))["last"]
    report, topics = _measured(project), topic_agreement(project)
    figures = {name: report[name] for name in HEADLINE}
    figures["pairs"] = [{name: pair[name] for name in ("annotators", *HEADLINE)} for pair in report["pairs"]]
    with transaction.atomic():
        run.confirm()
        point = project.agreement_points.last()
        if point:
            project.agreement_points.filter(pk=point.pk).update(report={}, topics=[])
        if not (point and all(getattr(point, name) == value for name, value in figures.items())):
            point = AgreementPoint(project=project, **figures)
        point.last_annotation, point.report, point.topics = last, report, topics
        point.save()
    return {}


def _is_resting(project: Project) -> bool:
    job = project.jobs.filter(kind="agreement").first()
    if job is None or job.started_at is None or job.finished_at is None:
        return False
    seconds = (job.finished_at - job.started_at).total_seconds()
    return seconds > 2 and (timezone.now() - job.finished_at).total_seconds() < REST_FACTOR * seconds


def agreement_poll() -> None:
    measured = AgreementPoint.objects.filter(project=OuterRef("pk")).order_by("-pk").values("last_annotation")[:1]
    for project in Project.objects.annotate(measured=Coalesce(Subquery(measured), 0)):
        if _known_answers(project).filter(pk__gt=project.measured).exists() and not _is_resting(project):
            job_enqueue_unasked(project, "agreement")
