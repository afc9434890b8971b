"""Agreement in a project, between people who labelled the same sentences on their own and with no suggestions."""

from django.db import transaction
from django.db.models import Max

from annotation.agreement.entities import entity_agreement, known_answers
from annotation.agreement.findings import example_keys, with_quotations, with_warnings
from annotation.agreement.topics import topic_agreement, topic_warnings
from annotation.job_table import AnnotationJob
from annotation.jobs.polls import is_resting
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.models import AgreementPoint, JobState, Project, Sentence
from models.agreement.report import Json

HEADLINE = ("sentences", "tokens", "cohen_kappa", "marked_kappa")
# While people label, measuring takes at most a tenth of the time.
REST_FACTOR = 10


def _presented(project: Project, report: Json, topics: list[Json]) -> Json:
    texts = dict(Sentence.objects.filter(pk__in=example_keys(report)).values_list("pk", "content"))
    titles = {label.name: label.title for label in project.entity_labels()}
    report = with_warnings(with_quotations(report, texts), project.agreement_threshold, titles)
    return report | {"topics": topics, "warnings": report["warnings"] + topic_warnings(topics, report["threshold"])}


def agreement_measure(project: Project) -> Json:
    """Measure agreement as it is now. The last job's figures serve if nothing has changed since."""
    measured = project.agreement_points.values_list("last_annotation", flat=True).last()
    job = project.jobs.filter(kind=AnnotationJob.AGREEMENT).first()
    unchanged = (
        measured and job and job.state == JobState.DONE and not known_answers(project).filter(pk__gt=measured).exists()
    )
    if unchanged and (latest := agreement_latest(project)):
        return latest
    return _presented(project, entity_agreement(project), topic_agreement(project))


def agreement_latest(project: Project) -> Json | None:
    """The agreement that the last job found."""
    point = project.agreement_points.last()
    return _presented(project, point.report, point.topics) if point and point.report else None


def agreement_job(context: JobContext) -> dict[str, object]:
    project = context.job.project
    last = known_answers(project).aggregate(last=Max("pk", default=0))["last"]
    report, topics = entity_agreement(project), topic_agreement(project)
    figures = {name: report[name] for name in HEADLINE}
    figures["pairs"] = [{name: pair[name] for name in ("annotators", *HEADLINE)} for pair in report["pairs"]]
    with transaction.atomic():
        context.confirm()
        point = project.agreement_points.last()
        if point:
            project.agreement_points.filter(pk=point.pk).update(report={}, topics=[])
        if not (point and all(getattr(point, name) == value for name, value in figures.items())):
            point = AgreementPoint(project=project, **figures)
        point.last_annotation, point.report, point.topics = last, report, topics
        point.save()
    return {}


def _is_resting(project: Project) -> bool:
    job = project.jobs.filter(kind=AnnotationJob.AGREEMENT).first()
    if job is None or job.started_at is None or job.finished_at is None:
        return False
    took = job.finished_at - job.started_at
    return took.total_seconds() > 2 and is_resting(project, job.finished_at + REST_FACTOR * took)


def agreement_poll(project: Project) -> None:
    points = AgreementPoint.objects.filter(project=project).order_by("-pk")
    measured = points.values_list("last_annotation", flat=True).first() or 0
    if known_answers(project).filter(pk__gt=measured).exists() and not _is_resting(project):
        job_enqueue_unasked(project, AnnotationJob.AGREEMENT)
