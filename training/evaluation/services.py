"""Scores a project's models on its audit set, and promotes a candidate that has earned it."""

from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.core.projects import project_lock
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Annotation, Kind, Project
from training.evaluation.entities import EntityBench, audit_sample
from training.evaluation.topics import TopicBench
from training.job_table import TrainingJob
from training.models import Architecture, AuditStatus, ModelVersion
from training.models.evaluation import TopicAuditStatus
from training.registry.services import model_promote, promoted_version

SCORE_AGAIN_AFTER = 5


def audit_status(project: Project, kind: str) -> AuditStatus | TopicAuditStatus | None:
    return getattr(project, "topic_audit_status" if kind == Kind.TOPIC else "audit_status", None)


def promoted_quality(project: Project, kind: str = Kind.ENTITY) -> dict[str, Any]:
    if version := promoted_version(project, kind):
        return version.quality
    status = audit_status(project, kind)
    return status.starter_quality if status else {}


def _audit_answers(project: Project, kind: str) -> QuerySet[Annotation]:
    drawn = project.audit_draws.filter(kind=kind).values("sentence")
    return Annotation.objects.filter(sentence__in=drawn, kind=kind, origin__in=BY_PEOPLE)


def evaluation_job(run: Run) -> dict[str, object]:
    """Its subject is a kind. With none, it scores the models of both."""
    winners = [_evaluate(run, kind) for kind in Kind.values if run.job.subject in (kind, "")]
    return {"promoted": next((winner.number for winner in winners if winner), None)}


def _evaluate(run: Run, kind: str) -> ModelVersion | None:
    project = run.job.project
    last_answer = _audit_answers(project, kind).aggregate(last=Max("pk", default=0))["last"]
    incumbent = promoted_version(project, kind)
    bench = TopicBench.of(project) if kind == Kind.TOPIC else EntityBench(project, audit_sample(project))
    sample, counts = bench.sample, {}
    versions = list(project.versions.filter(kind=kind).exclude(archive="").select_related("run__snapshot"))
    for done, scored in enumerate([None, *versions]):
        run.report(done / (len(versions) + 1))
        counts[scored] = bench.count(scored)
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
        run.confirm()
        if promoted_version(project_lock(project), kind) != incumbent:
            return None  # the promotion has queued another evaluation
        ModelVersion.objects.bulk_update(versions, ["quality", "comparison"])
        bench.store(status)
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
    for project in Project.objects.select_related("audit_status", "topic_audit_status"):
        for kind in Kind.values:
            status = audit_status(project, kind)
            news = _audit_answers(project, kind).filter(pk__gt=status.last_answer if status else 0)
            if news.count() >= SCORE_AGAIN_AFTER:
                job_enqueue_unasked(project, TrainingJob.EVALUATE, subject=kind)
