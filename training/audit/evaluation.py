"""Scores a project's models on its audit set, and promotes a candidate that has earned it."""

from typing import Any

from django.db import transaction
from django.db.models import Max

from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.truth import BY_PEOPLE, truths
from annotation.models import Project, Split
from annotation.projects.services import project_lock
from models.auditing.estimates import AuditSample, Floats
from models.tagging.interface import Example
from models.tagging.model import load_model
from training.models import Architecture, AuditStatus, ModelVersion
from training.registry.services import model_promote, promoted_version
from training.registry.storage import version_folder

SCORE_AGAIN_AFTER = 5


def audit_sample(project: Project) -> AuditSample:
    drawn = dict(project.audit_draws.values_list("sentence_id", "probability"))
    examples = [
        Example(truth.sentence, truth.spans, str(truth.family_id), truth.unknown, 1 / drawn[truth.sentence_id])
        for truth in truths(project, split=Split.AUDIT, origins=BY_PEOPLE)
        if truth.sentence_id in drawn
    ]
    return AuditSample(examples, project.label_names())


def promoted_quality(project: Project) -> dict[str, Any]:
    if version := promoted_version(project):
        return version.quality
    return project.audit_status.starter_quality if hasattr(project, "audit_status") else {}


def _last_audit_answer(project: Project) -> int:
    answers = project.audit_draws.aggregate(last=Max("sentence__annotations", default=0))
    return int(answers["last"])


def evaluation_job(run: Run) -> dict[str, object]:
    project = run.job.project
    last_answer, incumbent = _last_audit_answer(project), promoted_version(project)
    sample = audit_sample(project)
    sentences = [example.sentence for example in sample.examples]

    def count(version: ModelVersion | None) -> Floats:
        return sample.count(load_model(version_folder(version)).predict(sentences) if sentences else [])

    versions = list(project.versions.exclude(archive="").select_related("run"))
    counts = {None: count(None)} | {version: count(version) for version in versions}
    for version in versions:
        version.quality = sample.quality(counts[version])
        version.comparison = {} if version == incumbent else sample.compare(counts[version], counts[incumbent])
    status: dict[str, Any] = {
        "last_answer": last_answer,
        "sentences": len(sentences),
        "entities": sample.entities,
        "families": len(set(sample.groups.tolist())),
        "starter_quality": sample.quality(counts[None]),
    }
    with transaction.atomic():
        run.confirm()
        if promoted_version(project_lock(project)) != incumbent:
            return {}  # the promotion has queued another evaluation
        ModelVersion.objects.bulk_update(versions, ["quality", "comparison"])
        AuditStatus.objects.update_or_create(project=project, defaults=status)
        winner = _winner(project, versions)
        if winner:
            model_promote(winner, automatic=True)
    return {"promoted": winner.number if winner else None}


def _winner(project: Project, versions: list[ModelVersion]) -> ModelVersion | None:
    """Only each architecture's newest version stands, and none that an admin has passed over or rolled back."""
    decided = project.promotions.aggregate(at=Max("decided_at"))["at"]
    newest = [next((v for v in versions if v.run.architecture == name), None) for name in Architecture.values]
    better = [
        version
        for version in newest
        if version and version.comparison.get("verdict") == "better" and not (decided and version.created_at < decided)
    ]
    return max(better, key=lambda version: version.comparison["gain"]["value"], default=None)


def evaluation_poll() -> None:
    for project in Project.objects.select_related("audit_status"):
        scored_up_to = project.audit_status.last_answer if hasattr(project, "audit_status") else 0
        news = project.audit_draws.filter(sentence__annotations__gt=scored_up_to).count()
        if news >= SCORE_AGAIN_AFTER:
            job_enqueue_unasked(project, "evaluate")
