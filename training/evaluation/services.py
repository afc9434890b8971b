"""Scores a project's models on its test set, and promotes a candidate that has earned it."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.core.projects import project_lock
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Annotation, Kind, Project
from models.estimation.estimates import LEAST_ENTITIES, WeightedSample, without_bare_figures
from training.clauses.finder import Finder
from training.evaluation.entities import EntityEvaluator
from training.evaluation.gate import labels_earned
from training.evaluation.topics import TopicEvaluator, topics_earned
from training.job_table import TrainingJob
from training.models import Architecture, EvaluationStatus, ModelVersion
from training.registry.in_use import labels_of, model_in_use
from training.registry.services import ON_TEST_EVIDENCE, model_promote, promoted_version

ON_NEW_ANSWERS = "which has learnt from new answers"
SCORE_AGAIN_AFTER = 5
LEAST_SHARE_READ = 0.5
"""An older version is scored on the test sentences that it has read, until the test set has doubled."""


def evaluation_status(project: Project, kind: str) -> EvaluationStatus | None:
    """The test set as it was when the models of this kind were last scored."""
    return project.evaluations.filter(kind=kind).first()


def promoted_quality(project: Project, kind: str = Kind.ENTITY) -> dict[str, Any]:
    """The test set's figures for the model in use, by label. A label with a handful of marks has none."""
    status = evaluation_status(project, kind)
    if status and status.quality_in_use:
        return status.quality_in_use
    if version := promoted_version(project, kind):
        return version.quality
    return status.starter_quality if status else {}


def _test_answers(project: Project, kind: str) -> QuerySet[Annotation]:
    drawn = project.evaluation_draws.filter(kind=kind).values("sentence")
    return Annotation.objects.filter(sentence__in=drawn, kind=kind, origin__in=BY_PEOPLE)


def evaluation_job(context: JobContext) -> dict[str, object]:
    """Score the models of the kind that is the job's subject, or of both, and promote what has earned it."""
    steps = {Kind.ENTITY: _evaluate_entities, Kind.TOPIC: _evaluate_topics}
    winners = [evaluate(context) for kind, evaluate in steps.items() if context.job.subject in (kind, "")]
    return {"promoted": next((winner.number for winner in winners if winner), None)}


def _last_answer(project: Project, kind: str) -> int:
    return _test_answers(project, kind).aggregate(last=Max("pk", default=0))["last"]


def _size_of(sample: WeightedSample) -> dict[str, Any]:
    return {
        "sentences": len(sample.examples),
        "entities": sample.entities,
        "families": len(set(sample.groups.tolist())),
    }


def _newest_of_each_architecture(versions: list[ModelVersion]) -> list[ModelVersion]:
    return list({version.run.architecture: version for version in reversed(versions)}.values())


def _evaluate_entities(context: JobContext) -> ModelVersion | None:
    project = context.job.project
    last_answer = _last_answer(project, Kind.ENTITY)
    in_use = model_in_use(project)
    evaluator = EntityEvaluator.of(project)
    sample = evaluator.sample
    stored = project.versions.filter(kind=Kind.ENTITY).exclude(archive="")
    versions = list(stored.select_related("run__snapshot").defer("run__report"))
    candidates = _newest_of_each_architecture(versions)
    counts = {}
    for done, model in enumerate([None, *versions]):
        context.report(done / (len(versions) + 1))
        matters = model is None or model in candidates or model in in_use.parts
        if matters or len(evaluator.read_by(model)) < LEAST_SHARE_READ * len(sample.examples):
            evaluator.catch_up(model)
        counts[model] = evaluator.count(model)
    if not counts.keys() >= in_use.parts.keys():
        return None  # it was rolled back and pruned meanwhile, which has queued another evaluation
    incumbent = evaluator.count_combined(in_use, counts)
    for version in versions:
        read = evaluator.read_by(version)
        seen = replace(sample, examples=[sample.examples[at] for at in read])
        if_promoted = in_use.having(version, set(labels_of(version)).intersection(sample.labels))
        version.quality = without_bare_figures(seen.quality(counts[version][read]))
        version.comparison = {}
        if if_promoted != in_use:
            version.comparison = seen.compare(evaluator.count_combined(if_promoted, counts)[read], incumbent[read])
    status = _size_of(sample) | {
        "last_answer": last_answer,
        "starter_quality": without_bare_figures(sample.quality(counts[None])),
    }
    with transaction.atomic():
        context.confirm()
        if model_in_use(project_lock(project)) != in_use:
            return None  # the promotion has queued another evaluation
        ModelVersion.objects.bulk_update(versions, ["quality", "comparison"])
        evaluator.save(versions)
        earned = labels_earned(project, in_use, sample, incumbent, {version: counts[version] for version in candidates})
        for version, labels, why in earned:
            model_promote(version, labels, automatic=True, why=why)
        status["quality_in_use"] = without_bare_figures(
            sample.quality(evaluator.count_combined(model_in_use(project), counts))
        )
        project.evaluations.update_or_create(kind=Kind.ENTITY, defaults=status)
    return earned[0][0] if earned else None


def _evaluate_topics(context: JobContext) -> ModelVersion | None:
    project = context.job.project
    kind = Kind.TOPIC
    last_answer = _last_answer(project, kind)
    in_use = Finder.in_force(project)
    evaluator = TopicEvaluator.of(project)
    sample = evaluator.sample
    incumbent = evaluator.count(in_use)
    versions = list(project.versions.filter(kind=kind).exclude(archive="").select_related("run__snapshot"))
    for done, version in enumerate(versions):
        context.report(done / len(versions))
        finder = Finder.of(project, version)
        counts = evaluator.count(finder)
        version.quality = sample.quality(counts)
        version.comparison = {} if finder == in_use else sample.compare(counts, incumbent)
    status = _size_of(sample) | {
        "last_answer": last_answer,
        "starter_quality": sample.quality(evaluator.count(Finder.of(project, None))),
        "quality_in_use": sample.quality(incumbent),
    }
    with transaction.atomic():
        context.confirm()
        if Finder.in_force(project_lock(project)) != in_use:
            return None  # what changed it has queued another evaluation
        ModelVersion.objects.bulk_update(versions, ["quality", "comparison"])
        evaluator.save()
        project.evaluations.update_or_create(kind=kind, defaults=status)
        for version in _newest_of_each_architecture(versions):
            if topics := topics_earned(version, in_use):
                quick = version.run.architecture == Architecture.CLAUSES
                model_promote(version, topics, automatic=True, why=ON_NEW_ANSWERS if quick else ON_TEST_EVIDENCE)
                return version
    return None


def answers_to_wait_for(status: EvaluationStatus | None, kind: str = Kind.ENTITY) -> int:
    """How many new test answers are worth another evaluation. While evidence is short, each one is."""
    short = status is None or status.entities < LEAST_ENTITIES
    return 1 if short and kind == Kind.ENTITY else SCORE_AGAIN_AFTER


def evaluation_poll(project: Project) -> None:
    for kind in Kind.values:
        status = evaluation_status(project, kind)
        news = _test_answers(project, kind).filter(pk__gt=status.last_answer if status else 0)
        if news.count() >= answers_to_wait_for(status, kind):
            job_enqueue_unasked(project, TrainingJob.EVALUATE, subject=kind)
