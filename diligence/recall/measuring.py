"""Works out each topic's recall from the rounds that count, whenever the answers, the model or a cut-off change."""

from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import F, Max

from annotation.core.projects import project_lock
from annotation.jobs.polls import is_resting
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.topics import GoldTopics, gold_topics
from annotation.models import Kind, Label, Project, TaskState
from diligence.job_table import DiligenceJob
from diligence.models.recall import RecallExposure, RecallRound, RecallStatement, RoundState
from diligence.recall.rankings import Collection, SentenceRanking, bases_of
from diligence.recall.services import audit_tasks
from models.estimation.drawing import Floats
from models.recall.bounds import Audit, measure
from models.recall.outlook import depths_for, lows_after
from training.clauses.scores import Scores, scores_of

LEAST_ANSWERED = 0.8
MORE = (500, 1000, 2000, 5000, 10_000, 20_000)
REST_FOR = 10
"""Times as long as the last measurement took, so that a large project's worker is not kept at it."""


class Draw(NamedTuple):
    place: int
    probability: float
    gold: GoldTopics | None


def exposures_of(project: Project, **filters: Any) -> dict[int, Floats]:
    """Load each text's chances of having been drawn so far."""
    rows = RecallExposure.objects.filter(text__current_of__project=project, **filters)
    return {text: np.frombuffer(values) for text, values in rows.values_list("text_id", "values")}


def own_cutoffs(project: Project, scores: Scores) -> dict[int, float]:
    """Give each topic's cut-off as its model set it. One adopted from an audit would bias that audit's bound."""
    cutoffs = {topic.pk: float(cutoff) for topic, cutoff in zip(scores.topics, scores.cutoffs, strict=True)}
    bases = bases_of(project)
    for statement in RecallStatement.objects.filter(topic__in=scores.topics):
        model, target, adopted, screen = bases[statement.topic_id]
        if adopted is not None and screen is None and statement.basis[:2] == [model, target]:
            cutoffs[statement.topic_id] = max(statement.own_cutoff, adopted)
    return cutoffs


def _draws(project: Project, collection: Collection) -> list[Draw]:
    gold_labels = {gold.sentence_id: gold for gold in gold_topics(project, sentence__recall_draw__project=project)}
    return [
        Draw(collection.starts[text] + index, probability, gold_labels.get(pk))
        for pk, text, index, probability in project.recall_draws.values_list(
            "sentence_id", "sentence__text_id", "sentence__index", "probability"
        )
        if probability is not None and text in collection.starts
    ]


def _audit(topic: Label, ranking: SentenceRanking, draws: list[Draw], least_probability: float) -> Audit:
    """Sentences that people had marked relevant join it as certainties."""
    rows = [(rank, 1.0, True, True) for rank in range(ranking.known)]
    for place, probability, gold in draws:
        if ranking.ranks[place] >= ranking.known:
            answered = gold is not None and topic.name in gold.held_out
            rows.append(
                (ranking.ranks[place], probability, gold is not None and topic.name in gold.held_out_relevant, answered)
            )
    ranks, chances, relevant, answered = np.array(rows, float).reshape(-1, 4).T
    return Audit(
        len(ranking.scores), ranking.cut, ranks.astype(int), chances, relevant > 0, answered > 0, least_probability
    )


def _advice(audit: Audit, ranking: SentenceRanking, shown: int, target: float) -> dict[str, Any]:
    advice = {}
    for name, depth in depths_for(audit, target)._asdict().items():
        if depth is not None and shown < depth < audit.size:
            cutoff = float(ranking.scores[depth - 1])
            advice[name] = {"cutoff": cutoff, "sentences": ranking.depth_of(cutoff) - shown}
    return advice


def _outlook(audit: Audit, ranking: SentenceRanking, exposure: Floats, low: float) -> list[dict[str, Any]]:
    undrawn, by_rank = audit.size - len(audit.ranks), np.empty(audit.size)
    by_rank[ranking.ranks[ranking.ranks >= 0]] = exposure[ranking.ranks >= 0]
    by_rank[: ranking.known] = np.inf
    sizes = sorted({min(more, undrawn) for more in MORE} - {0})
    lows = lows_after(audit, by_rank, np.array(sizes, float)).tolist() if sizes else []
    if undrawn in sizes:  # a complete audit leaves no doubt, so its bound is the recall itself
        lows[-1] = measure(audit).value.item()
    return [{"sentences": size, "low": then} for size, then in zip(sizes, lows, strict=True) if then > low + 0.01]


def _figures(audit: Audit, ranking: SentenceRanking, exposure: Floats, shown: int, basis: list[Any]) -> dict[str, Any]:
    _, target, _, screen = basis
    recall, drawn = measure(audit, shown), replace(audit, relevant=audit.relevant & (audit.ranks >= ranking.known))
    figures: dict[str, Any] = {name: getattr(recall, name).item() for name in vars(recall)} | {
        "target": target,
        "audited": int(audit.answered.sum()) - ranking.known,
        "unanswered": int((~audit.answered).sum()),
        "known": ranking.known,
        "found": int(np.sum(drawn.relevant & (audit.ranks < shown))),
        "missed": int(np.sum(drawn.relevant & (audit.ranks >= shown))),
        "complete": bool(audit.answered.sum() == audit.size),
        "cutoffs": {},
        "outlook": [],
    }
    if audit.relevant.any():
        figures["cutoffs"] = _advice(audit, ranking, shown, target) if screen is None else {}
        if shown == audit.cut and not figures["contradicted"]:
            figures["outlook"] = _outlook(audit, ranking, exposure, figures["low"])
    return figures


def _round_is_due(project: Project) -> bool:
    waiting = audit_tasks(project).filter(state=TaskState.QUEUED, turn=0)
    return project.recall_rounds.filter(state=RoundState.OPEN).exists() and not waiting.exists()


@transaction.atomic
def _round_count(project: Project) -> RecallRound | None:
    """Returns the last round that counts."""
    if _round_is_due(project_lock(project)):
        project.recall_draws.update(probability=F("next_probability"))
        project.recall_rounds.filter(state=RoundState.OPEN).update(state=RoundState.COUNTED)
    return project.recall_rounds.filter(state=RoundState.COUNTED).first()


def _stamp(project: Project) -> list[Any]:
    answers = project.annotations.filter(kind=Kind.TOPIC, sentence__recall_draw__project=project)
    bases = [[topic, *basis] for topic, basis in bases_of(project).items()]
    return [answers.aggregate(last=Max("pk"))["last"], project.recall_draws.count(), bases]


def recall_measure_job(context: JobContext) -> dict[str, object]:
    """Work out and store each topic's recall from the audited sentences."""
    project = context.job.project
    if (round := _round_count(project)) is None:
        return {"message": "No round of the audit has been finished yet."}
    stamp, bases, scores = _stamp(project), bases_of(project), scores_of(project)
    exposures = exposures_of(project, joined__lte=round.pk)
    collection = Collection(project, scores, exposures)
    if len(collection.texts) < len(exposures) or bases != bases_of(project):
        return {"message": "Recall will be measured once the contracts have been searched again."}
    exposure = np.concatenate([np.zeros(0), *(exposures[text] for text in collection.texts)])
    draws, cutoffs, statements = _draws(project, collection), own_cutoffs(project, scores), []
    for done, (topic, in_force) in enumerate(zip(scores.topics, scores.cutoffs, strict=True)):
        context.report(done / len(scores.topics))
        ranking = collection.ranking(topic, cutoffs[topic.pk])
        audit = _audit(topic, ranking, draws, round.least_probability)
        if len(audit.ranks) > ranking.known and audit.answered[ranking.known :].mean() >= LEAST_ANSWERED:
            shown = ranking.depth_of(in_force) if in_force < cutoffs[topic.pk] else ranking.cut
            figures = _figures(audit, ranking, exposure, shown, bases[topic.pk]) | {"contracts": len(exposures)}
            statements.append(
                RecallStatement(topic=topic, basis=bases[topic.pk], own_cutoff=cutoffs[topic.pk], figures=figures)
            )
    with transaction.atomic():
        context.confirm()
        RecallStatement.objects.filter(topic__project=project).delete()
        RecallStatement.objects.bulk_create(statements)
        RecallRound.objects.filter(pk=round.pk).update(measured=stamp)
    return {"message": f"Recall is measured for {len(statements)} of {len(scores.topics)} topics."}


def recall_poll(project: Project) -> None:
    """Queue a measurement when a round is finished, or the answers or the search have changed."""
    if not project.recall_rounds.exists():
        return
    last = project.jobs.filter(kind=DiligenceJob.RECALL).first()
    if last and last.started_at and last.finished_at:
        rest = max((last.finished_at - last.started_at) * REST_FOR, timedelta(seconds=5))
        if is_resting(project, last.finished_at + rest):
            return
    counted = project.recall_rounds.filter(state=RoundState.COUNTED).first()
    if _round_is_due(project) or (counted and counted.measured != _stamp(project)):
        job_enqueue_unasked(project, DiligenceJob.RECALL)
