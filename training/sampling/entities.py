"""A sampling round replaces the unopened tasks with the sentences that are now worth most."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction

from annotation.jobs.polls import is_resting
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue.entities import Pick, pattern_prefill, prefill_of, queue_replace
from annotation.labelling.queue.waiting import requested, unopened
from annotation.models import DocumentState, Kind, Project
from lexiscan.extraction.combination import combine
from lexiscan.rules import without_overlaps
from models.sampling.query import DEFAULT
from models.sampling.strategies import STRATEGIES
from models.tagging.interface import TaggerInput
from models.tagging.model import EntityModel
from models.text.spans import Span
from training.evaluation.entities import tagger_of
from training.job_table import TrainingJob
from training.registry.services import newest_version
from training.sampling.plan import strategy_of
from training.sampling.pool import pool_chunks, query_context

REST = timedelta(seconds=10)
REST_WHILE_READING = timedelta(minutes=2)


def sampling_job(context: JobContext) -> dict[str, object]:
    project = context.job.project
    version, strategy = newest_version(project), strategy_of(project)
    documents_read = project.documents.filter(state=DocumentState.READ).count()
    model = tagger_of(project, version) if version or project.use_starter else None
    query = query_context(project, model, _latest_quality(project))
    choices = STRATEGIES[strategy](pool_chunks(context), query, project.batch_size)

    def prefills(sentences: Sequence[TaggerInput]) -> list[list[Span]]:
        found = _suggestions(sentences, model, with_patterns=version is None)
        return [[span for span in spans if span.label in query.labels] for spans in found]

    picks = [
        Pick(choice.candidate.id, choice.reason, prefill)
        for choice, prefill in zip(choices, prefills([choice.candidate.sentence for choice in choices]), strict=True)
    ]
    if strategy == DEFAULT and not query.asked:
        picks.sort(key=lambda pick: not pick.prefill)  # suggestions show a newcomer what is wanted
    by_hand = list(requested(project).select_related("sentence__text").defer("sentence__text__content"))
    refreshed = prefills([task.sentence.tagger_input(task.sentence.text.length) for task in by_hand])
    chosen_by = model.name if model else "patterns" if strategy == DEFAULT else "chance"
    with transaction.atomic():
        context.confirm()
        queued = queue_replace(project, picks, chosen_by=chosen_by)
        for task, prefill in zip(by_hand, refreshed, strict=True):
            requested(project).filter(pk=task.pk).update(prefill=prefill_of(prefill))
        project.rounds.create(version=version, chosen_by=chosen_by, documents_read=documents_read, queued=queued)
    return {"queued": queued, "chosen_by": chosen_by, "message": f"{queued} sentences were chosen by {chosen_by}."}


def _latest_quality(project: Project) -> dict[str, dict]:
    """A new version ranks the queue before it is scored, so the one before speaks for it."""
    scored = project.versions.filter(kind=Kind.ENTITY).exclude(quality={})
    return scored.values_list("quality", flat=True).first() or {}


def _suggestions(
    sentences: Sequence[TaggerInput], model: EntityModel | None, *, with_patterns: bool
) -> list[Sequence[Span]]:
    """A project's own model has read the patterns' hits and people's corrections of them, so it speaks alone."""
    if model is None:
        return [pattern_prefill(sentence.hints) for sentence in sentences]
    tagged = [prediction.spans for prediction in model.predict(sentences, filtered=False)]
    if not with_patterns:
        return [without_overlaps(list(spans)) for spans in tagged]
    return [pattern_prefill(combine(sentence.hints, spans)) for sentence, spans in zip(sentences, tagged, strict=True)]


def _round_is_due(project: Project) -> bool:
    reading = project.documents.filter(state=DocumentState.WAITING).exists()
    job = project.jobs.filter(kind=TrainingJob.SAMPLE).first()
    rest = REST_WHILE_READING if reading else REST
    if job and (not job.finished_at or is_resting(project, job.finished_at + rest)):
        return False
    last = project.rounds.filter(kind=Kind.ENTITY).first()
    if project.documents.filter(state=DocumentState.READ).count() != (last.documents_read if last else 0):
        return True
    # A round that could not fill its batch took all there was.
    return bool(last and last.queued * 2 > project.batch_size and unopened(project).count() * 3 < last.queued)


def sampling_poll(project: Project) -> None:
    if _round_is_due(project):
        job_enqueue(project, TrainingJob.SAMPLE)
