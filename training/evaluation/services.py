"""Scores a project's models on its test set, and promotes a candidate that has earned it."""

from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.core.projects import project_lock
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Annotation, Kind, Project
from training.evaluation.entities import EntityEvaluator, evaluation_sample
from training.evaluation.topics import TopicEvaluator
from training.job_table import TrainingJob
from training.models import Architecture, EvaluationStatus, ModelVersion
from training.registry.services import model_promote, promoted_version

SCORE_AGAIN_AFTER = 5


def evaluation_status(project: Project, kind: str) -> EvaluationStatus | None:
    """The test set as it was when the models of this kind were last scored."""
    return project.evaluations.filter(kind=kind).first()


def promoted_quality(project: Project, kind: str = Kind.ENTITY) -> dict[str, Any]:
    if version := promoted_version(project, kind):
        return version.quality
    status = evaluation_status(project, kind)
    return status.starter_quality if status else {}


def _test_answers(project: Project, kind: str) -> QuerySet[Annotation]:
    drawn = project.evaluation_draws.filter(kind=kind).values("sentence")
    return Annotation.objects.filter(sentence__in=drawn, kind=kind, origin__in=BY_PEOPLE)


def evaluation_job(context: JobContext) -> dict[str, object]:
    """Its subject is a kind. With none, it scores the models of both."""
    winners = [_evaluate(context, kind) for kind in Kind.values if context.job.subject in (kind, "")]
    return {"promoted": next((winner.number for winner in winners if winner), None)}


def _evaluate(context: JobContext, kind: str) -> ModelVersion | None:
    project = context.job.project
    last_answer = _test_answers(project, kind).aggregate(last=Max("pk", default=0))["last"]
    incumbent = promoted_version(project, kind)
    evaluator = (
        TopicEvaluator.of(project) if kind == Kind.TOPIC else EntityEvaluator(project, evaluation_sample(project))
    )
    sample, counts = evaluator.sample, {}
    versions = list(project.versions.filter(kind=kind).exclude(archive="").select_related("run__snapshot"))
    for done, scored in enumerate([None, *versions]):
        context.report(done / (len(versions) + 1))
        counts[scored] = evaluator.count(scored)
    for version in versions:
        version.quality = sample.quality(counts[version])
        version.comparison = {} if version == incumbent else sample.compare(counts[version], counts[incumbent])
    status: dict[str, Any] = {
        "last_answer": last_answer,
        "sentences": len(sample.examples),
        "entities": sample.entities,
        "families": len(set(sample.groups.tolist())),
        "starter_quality": sample.quality(counts[None]),
    }
    with transaction.atomic():
        context.confirm()
        if promoted_version(project_lock(project), kind) != incumbent:
            return None  # the promotion has queued another evaluation
        ModelVersion.objects.bulk_update(versions, ["quality", "comparison"])
        evaluator.save()
        project.evaluations.update_or_create(kind=kind, defaults=status)
        winner = _winner(project, kind, versions)
        if winner:
            model_promote(winner, automatic=True)
    return winner


def _winner(project: Project, kind: str, versions: list[ModelVersion]) -> ModelVersion | None:
    """Only each architecture's newest version stands, and none that an admin has passed over or rolled back."""
    decided = project.promotions.filter(version__kind=kind).aggregate(at=Max("decided_at"))["at"]
    newest = [next((v for v in versions if v.run.architecture == name), None) for name in Architecture.values]
    better = [
        version
        for version in newest
        if version and version.comparison.get("verdict") == "better" and not (decided and version.created_at < decided)
    ]
    return max(better, key=lambda version: version.comparison["gain"]["value"], default=None)


def evaluation_poll() -> None:
    for project in Project.objects.all():
        for kind in Kind.values:
            status = evaluation_status(project, kind)
            news = _test_answers(project, kind).filter(pk__gt=status.last_answer if status else 0)
            if news.count() >= SCORE_AGAIN_AFTER:
                job_enqueue_unasked(project, TrainingJob.EVALUATE, subject=kind)
