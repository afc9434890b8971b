"""Searches a project's contracts for its topics, and keeps the stored clauses in step with people's answers."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from annotation.core.projects import project_lock
from annotation.job_registry import JOB_KINDS, kinds_in
from annotation.jobs.queues import runnable_jobs
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import topic_truths
from annotation.labelling.queue.topics import last_topic_answer
from annotation.models import Document, DocumentState, Job, Kind, Project
from training.clauses.finder import Finder, scores_from
from training.clauses.merging import pieces_of, sentences_within
from training.clauses.scores import logits_in
from training.clauses.screening import screened_scores
from training.clauses.texts import Text, texts_load
from training.job_table import TrainingJob
from training.models.clauses import ClauseRecipe, ClauseScan, Decision, ScanScores, StoredClause

DOCUMENTS_AT_ONCE = 10
GIVE_WAY_AFTER_SECONDS = 30
LARGE_UPLOAD = 100
NEAR_MISS = 0.25
"""A passage under the cut-off is kept if it reaches this share of it."""
LEAST_CUTOFF = 1e-30
SCREEN = "language model"

Scored = Sequence[tuple[Text, np.ndarray]]


@transaction.atomic
def clauses_request(project: Project, *, send: bool = True) -> Job:
    """Unlike the scheduler's, this search runs to its end."""
    job = job_enqueue(project, TrainingJob.SEARCH, send=send)
    job.options = {}
    job.save(update_fields=["options"])
    return job


def _unscanned(project: Project, recipe: ClauseRecipe) -> QuerySet[Document]:
    scanned = recipe.scans.filter(text=F("document__text"))
    return project.documents.filter(state=DocumentState.READ).exclude(pk__in=scanned.values("document"))


def _recipe_settle(run: Run, finder: Finder) -> ClauseRecipe:
    project, cutoffs = run.job.project, finder.cutoffs.tolist()
    with transaction.atomic():
        run.confirm()
        recipe = project_lock(project).clause_recipes.first()
        if recipe is None or recipe.columns != finder.columns:
            project.clause_recipes.filter(scans=None).delete()
            details = {"columns": finder.columns, "cutoffs": cutoffs, "last_answer": last_topic_answer(project)}
            recipe = project.clause_recipes.create(**details)
            recipe.topics.set(finder.topics)
        return recipe


def _scored(project: Project, finder: Finder, text_ids: Sequence[int]) -> Scored:
    """Only the topics whose model has changed are scored again."""
    earlier = ScanScores.objects.filter(scan__text__in=text_ids)
    known = {
        text_id: dict(zip((tuple(column[:2]) for column in columns), logits_in(blob, len(columns)).T, strict=True))
        for text_id, columns, blob in earlier.values_list("scan__text", "scan__recipe__columns", "logits")
    }
    return [(text, finder.logits(text.document, known.get(text.pk))) for text in texts_load(project, text_ids)]


def _clauses_of(
    document: Document, text: Text, finder: Finder, logits: np.ndarray, said: Mapping[tuple[int, str], dict[int, bool]]
) -> Iterator[StoredClause]:
    spans, verdicts = text.document.sentences, screened_scores(document, finder.topics, len(logits))
    scores = np.where(np.isnan(verdicts), scores_from(logits), verdicts)
    passages = defaultdict(list)
    for candidate in finder.passages(text.document, scores, finder.cutoffs.clip(LEAST_CUTOFF)):
        passages[candidate.topic].append(candidate)
    decided = list(document.clauses.exclude(decided_by=None).values_list("topic", "start", "end"))
    for column, topic in enumerate(finder.topics):
        taken = {index for of, *place in decided if of == topic.pk for index in sentences_within(spans, *place)}
        worthy = [
            one for one in passages[topic.name] if one.relevant or one.score >= NEAR_MISS * finder.cutoffs[column]
        ]
        for run, passage, decision in pieces_of(worthy, said.get((text.pk, topic.name), {}), taken):
            start, end = spans[run[0]][0], spans[run[-1]][1]
            if passage and run == passage.sentences:
                start, end = passage.start, passage.end
            found = bool(passage and passage.relevant)
            yield StoredClause(
                project_id=document.project_id,
                document=document,
                topic=topic,
                start=start,
                end=end,
                page=text.paged.page_of(start),
                text=text.document.text[start:end],
                score=passage.score if passage and run == passage.sentences else float(scores[run, column].max()),
                found=found,
                relevant=decision != Decision.REJECTED if decision else found,
                model=SCREEN if (verdicts[run, column] == 1).any() else finder.models[column],
                decision=decision,
            )


def _store(project: Project, finder: Finder, recipe: ClauseRecipe, scored: Scored) -> None:
    """Call with the project's lock, so that no answer or decision comes in between."""
    documents = project.documents.filter(text__in=[text.pk for text, _ in scored]).in_bulk()
    scored = [(text, logits) for text, logits in scored if text.document_id in documents]
    said: dict[tuple[int, str], dict[int, bool]] = defaultdict(dict)
    for truth in topic_truths(project, sentence__text__in=[text.pk for text, _ in scored]):
        for name in truth.looked_for:
            said[truth.text_id, name][truth.index] = name in truth.relevant
    clauses = [
        clause
        for text, logits in scored
        for clause in _clauses_of(documents[text.document_id], text, finder, logits, said)
    ]
    undecided = StoredClause.objects.filter(document__in=documents, decided_by=None)
    # A passage that stays keeps its id, since a reviewer may have it on screen.
    ids = {row[1:]: row[0] for row in undecided.values_list("pk", "document", "topic", "start", "end")}
    for clause in clauses:
        clause.pk = ids.pop((clause.document_id, clause.topic_id, clause.start, clause.end), None)
    undecided.only("pk").delete()
    StoredClause.objects.bulk_create(clauses)
    ClauseScan.objects.filter(document__in=documents).delete()
    scans = [ClauseScan(document_id=text.document_id, text_id=text.pk, recipe=recipe) for text, _ in scored]
    ScanScores.objects.bulk_create(
        ScanScores(scan=scan, logits=logits.tobytes())
        for scan, (_, logits) in zip(ClauseScan.objects.bulk_create(scans), scored, strict=True)
    )


def _scan(project: Project, finder: Finder, recipe: ClauseRecipe, text_ids: Sequence[int]) -> Iterator[int]:
    """Yields how many are done, and stops if another recipe comes into force."""
    for first in range(0, len(text_ids), DOCUMENTS_AT_ONCE):
        scored = _scored(project, finder, text_ids[first : first + DOCUMENTS_AT_ONCE])
        with transaction.atomic():
            if project_lock(project).clause_recipes.first() != recipe:
                return
            _store(project, finder, recipe, scored)
        yield min(first + DOCUMENTS_AT_ONCE, len(text_ids))


def clauses_refresh(project: Project, document_ids: Collection[int]) -> None:
    """Work these contracts' clauses out again from their stored scores. Those that await a search are left to it."""
    finder, recipe = Finder.in_force(project), project.clause_recipes.first()
    if recipe and recipe.columns == finder.columns:
        scans = recipe.scans.order_by("text").values_list("document", "text")
        wanted = set(document_ids)
        list(_scan(project, finder, recipe, [text for document, text in scans if document in wanted]))


def _others_wait(job: Job) -> bool:
    beside = kinds_in(JOB_KINDS[job.kind].queue)
    return runnable_jobs().filter(kind__in=beside).exclude(kind=job.kind, project=job.project).exists()


def clauses_job(run: Run) -> dict[str, object]:
    project, began = run.job.project, time.monotonic()
    finder, last_answer = Finder.in_force(project), last_topic_answer(project)
    recipe = _recipe_settle(run, finder)
    news = project.annotations.filter(kind=Kind.TOPIC, pk__gt=recipe.last_answer, origin__in=BY_PEOPLE)
    clauses_refresh(project, set(news.values_list("sentence__text__document", flat=True)))
    ClauseRecipe.objects.filter(pk=recipe.pk).update(last_answer=last_answer)
    text_ids = [pk for pk in _unscanned(project, recipe).values_list("text", flat=True) if pk]
    before, done = recipe.scans.count(), 0
    for done in _scan(project, finder, recipe, text_ids):
        run.report(
            (before + done) / (before + len(text_ids)), f"Contract {before + done:,} of {before + len(text_ids):,}"
        )
        # A long search gives way to training and to newer settings. The poll takes it up again.
        if run.job.options.get("gives_way") and time.monotonic() - began > GIVE_WAY_AFTER_SECONDS:
            if _others_wait(run.job) or Finder.in_force(project).columns != recipe.columns:
                break
            began = time.monotonic()
    return {"searched": done, "message": f"{done:,} contracts were searched for {len(finder.topics)} topics."}


def scan_is_due(project: Project, finder: Finder) -> bool:
    recipe, read = project.clause_recipes.first(), project.documents.filter(state=DocumentState.READ).count()
    if recipe is None:
        return bool(read and finder.topics)
    outdated = recipe.columns != finder.columns or recipe.last_answer < last_topic_answer(project)
    return outdated or recipe.scans.count() < read


def scan_tend(project: Project, finder: Finder) -> None:
    """Records come first: during a large upload, the search waits."""
    unread = project.documents.filter(state=DocumentState.WAITING, pages_to_ocr=0).order_by()
    if scan_is_due(project, finder) and (project.reading_paused or not unread[LARGE_UPLOAD:].exists()):
        job_enqueue_unasked(project, TrainingJob.SEARCH, options={"gives_way": True})
