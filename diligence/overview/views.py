"""A project's home page."""

from collections import Counter
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest
from django.utils import timezone

from annotation.agreement.views import kappa_chart
from annotation.core.access import has_role, user_of
from annotation.core.charts import Chart, Column, column_chart, line_chart, share_bar
from annotation.core.views import project_page
from annotation.documents.progress import reading_progress
from annotation.job_registry import JOB_KINDS
from annotation.job_table import READING_JOBS, AnnotationJob
from annotation.jobs.views import jobs_to_show
from annotation.labelling.catalogue import catalogue
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.labels import topics_of
from annotation.labelling.queue.waiting import unopened
from annotation.models import Kind, Origin, Outcome, Project, Role, TaskState
from diligence.overview.fields import field_progress
from diligence.recall.contracts import unread_draws
from diligence.recall.services import round_progress
from diligence.records.filters import STATES, review_queue
from diligence.records.services import ExtractionSettings
from training.clauses.findings import CONFIRMED
from training.evaluation.services import promoted_quality
from training.models.clauses import ClauseSearch, StoredClause
from training.registry.services import labels_to_promote, newest_version
from training.runs.triggers import labels_since_training
from training.sampling.curve import LearningCurve, learning_curve
from training.screen.services import language_model_of

QUEUE_SHOWN = 3
DAYS_SHOWN = 14
ANSWERS_TO_BEGIN = 50
"""With fewer, a topic of the project's own is still found poorly."""
MANY_DOUBTFUL = 0.25
STATE_SERIES = {"signed_off": 2, "ready": 0, "doubtful": 1, "waiting": 4, "failed": 3}
# Chores that come and go by the second would only make the page jump.
JOBS_NOT_SHOWN = (*READING_JOBS, AnnotationJob.AGREEMENT)


def _diligence(project: Project) -> dict[str, Any]:
    """What the report has found, and which of its work is open."""
    topics = topics_of(project)
    found = StoredClause.objects.filter(topic__in=topics, likely__in=[True]).values("topic", "document").order_by()
    confirmed = found.filter(CONFIRMED).distinct().count()
    asked = project.annotations.filter(kind=Kind.TOPIC, current=True)
    own = [topic for topic in topics if topic.name not in catalogue()]
    answers = Counter[str]()
    for names, count in asked.values_list("label_set__names").annotate(Count("pk")).order_by() if own else ():
        answers.update(dict.fromkeys(names or (), count))
    return {
        "confirmed": confirmed,
        "likely": found.distinct().count() - confirmed,
        "searched": ClauseSearch.objects.filter(document__project=project).count(),
        "young_topics": [topic.title for topic in own if answers[topic.name] < ANSWERS_TO_BEGIN],
        "contracts_to_read": unread_draws(project).count(),
        "sentence_round": round_progress(project),
    }


def _states(project: Project) -> list[dict[str, Any]]:
    counts = project.documents.aggregate(**{name: Count("pk", filter=STATES[name][1]) for name in STATE_SERIES})
    return [
        {"name": name, "title": STATES[name][0], "count": count, "series": STATE_SERIES[name], "x": x, "width": width}
        for (name, count), (x, width) in zip(counts.items(), share_bar(list(counts.values())), strict=True)
    ]


def _daily_labels(project: Project) -> list[Column]:
    days = [timezone.localdate() - timedelta(back) for back in range(DAYS_SHOWN - 1, -2, -1)]
    edges = [timezone.make_aware(datetime.combine(day, time())) for day in days]
    answers = project.annotations.filter(
        current=True, origin=Origin.PERSON, outcome=Outcome.LABELLED, created_at__gte=edges[0]
    )
    counts = answers.aggregate(
        **{
            f"{start.day}-{start:%b}": Count("sentence", distinct=True, filter=Q(created_at__range=(start, end)))
            for start, end in pairwise(edges)
        }
    )
    return column_chart([(day.replace("-", " "), count) for day, count in counts.items()])


def _curve_chart(curve: LearningCurve) -> Chart | None:
    return line_chart(
        {"F1, with its 95% interval": [(point.labels, point.f1["value"]) for point in curve.points]},
        x_title="sentences labelled",
        band=[(point.labels, point.f1["low"], point.f1["high"]) for point in curve.points],
    )


@project_page("diligence/home.html", Role.ANNOTATOR)
def home(request: HttpRequest, project: Project) -> dict[str, Any]:
    """Lead from the upload to the records and the report, and offer labelling where it would help."""
    user = user_of(request)
    done, reading = project.tasks.filter(state=TaskState.DONE).values("sentence").distinct(), reading_progress(project)
    context = {"reading": reading, "has_topics": project.labels.topics().exists()}
    if not has_role(user, project, Role.REVIEWER):
        return context | {"labelled_by_me": done.filter(assignee=user).count()}
    answers = project.annotations.filter(current=True, outcome=Outcome.LABELLED, origin__in=BY_PEOPLE)
    labelled = answers.values("sentence").distinct().count()
    extraction, newest = ExtractionSettings.of(project), newest_version(project)
    waits = newest if newest and not newest.pruned and labels_to_promote(newest) else None
    curve, quality = learning_curve(project), promoted_quality(project)
    states = _states(project)
    doubtful = next(state["count"] for state in states if state["name"] == "doubtful")
    return context | {
        "labelled": labelled,
        "report": _diligence(project),
        "fields": field_progress(project),
        "teaches_most": review_queue(project, teaching=True).values_list("pk", flat=True).first(),
        "can_propose": has_role(user, project, Role.ADMIN) and language_model_of(project) is not None,
        "doubtful": doubtful,
        "labels_would_help": doubtful > MANY_DOUBTFUL * reading.read,
        "first_model": waits and not project.promotions.exists(),
        "mine": project.documents.filter(STATES["unsigned"][1], contract__assignee=user).count(),
        "disputes": project.cases.count(),
        "states": states,
        "days": _daily_labels(project),
        "until_training": max(0, project.retrain_after - labels_since_training(project)),
        "agreement": project.agreement_points.defer("pairs", "report").last(),
        "chart": kappa_chart(project),
        "curve": curve,
        "curve_chart": _curve_chart(curve),
        "extraction": extraction,
        "waits": waits,
        "jobs": jobs_to_show(project, [kind for kind in JOB_KINDS if kind not in JOBS_NOT_SHOWN]),
        "quality": quality,
        "quality_rows": [(name, quality[name]) for name in project.label_names() if quality.get(name, {}).get("f1")],
        "queued": unopened(project).count(),
        "queue": unopened(project).select_related("sentence").order_by("rank")[:QUEUE_SHOWN],
    }
