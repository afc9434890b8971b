"""Searches a project's contracts for its topics, and keeps the stored clauses in step with people's answers."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from django.db import transaction
from django.db.models import F

from annotation.core.projects import project_lock
from annotation.job_registry import JOB_KINDS, kinds_in
from annotation.jobs.queues import runnable_jobs
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.queue.topics import last_topic_answer
from annotation.models import Document, DocumentState, Job, Kind, Project
from lexiscan.clauses.lists import lead_in_of
from lexiscan.values.language import detect_languages
from models.clauses.calibration import probability_of
from models.clauses.interface import LANGUAGE, LIKELY
from training.clauses.finder import Finder, scores_from
from training.clauses.merging import pieces_of, sentences_within
from training.clauses.scores import logits_in
from training.clauses.screening import screened_scores
from training.clauses.texts import Text, texts_load
from training.job_table import TrainingJob
from training.models.clauses import ClauseSearch, Decision, SearchScores, SearchSettings, StoredClause

DOCUMENTS_AT_ONCE = 10
GIVE_WAY_AFTER_SECONDS = 30
LARGE_UPLOAD = 100
NEAR_MISS = 0.25
"""A passage under the cut-off is kept if it reaches this share of it."""
LEAST_CUTOFF = 1e-30
SCREEN = "language model"
SCREEN_PROBABILITY = 0.7
"""A language model says only yes or no. Jang and Stikkel found about this share of its yeses right."""

Scored = Sequence[tuple[Text, np.ndarray]]


@transaction.atomic
def clauses_request(project: Project, *, send: bool = True) -> Job:
    """Ask for a search. Unlike the scheduler's, it runs to its end."""
    job = job_enqueue(project, TrainingJob.SEARCH, send=send)
    job.options = {}
    job.save(update_fields=["options"])
    return job


def _unsearched(project: Project, search_settings: SearchSettings) -> list[int]:
    """The ids of the texts that await a search."""
    searched = search_settings.searches.filter(text=F("document__text"))
    waiting = project.documents.filter(state=DocumentState.READ).exclude(pk__in=searched.values("document"))
    return [pk for pk in waiting.values_list("text", flat=True) if pk]


def _settings_settle(context: JobContext, finder: Finder) -> SearchSettings:
    project, cutoffs = context.job.project, finder.cutoffs.tolist()
    with transaction.atomic():
        context.confirm()
        search_settings = project_lock(project).search_settings.first()
        if search_settings is None or search_settings.columns != finder.columns:
            project.search_settings.filter(searches=None).delete()
            details = {"columns": finder.columns, "cutoffs": cutoffs, "last_answer": last_topic_answer(project)}
            search_settings = project.search_settings.create(**details)
            search_settings.topics.set(finder.topics)
        return search_settings


def _scored(project: Project, finder: Finder, text_ids: Sequence[int]) -> Scored:
    """Only the topics whose model has changed are scored again."""
    earlier = SearchScores.objects.filter(search__text__in=text_ids)
    known = {
        text_id: dict(zip((tuple(column[:2]) for column in columns), logits_in(blob, len(columns)).T, strict=True))
        for text_id, columns, blob in earlier.values_list("search__text", "search__search_settings__columns", "logits")
    }
    return [(text, finder.logits(text.document, known.get(text.pk))) for text in texts_load(project, text_ids)]


def _clauses_of(
    document: Document, text: Text, finder: Finder, logits: np.ndarray, said: Mapping[tuple[int, str], dict[int, bool]]
) -> Iterator[StoredClause]:
    spans, verdicts = text.document.sentences, screened_scores(document, finder.topics, len(logits))
    scores = np.where(np.isnan(verdicts), scores_from(logits), verdicts)
    probabilities = probability_of(scores, finder.offsets)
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
            screened = (verdicts[run, column] == 1).any()
            probability = SCREEN_PROBABILITY if screened else float(probabilities[run, column].max())
            relevant = decision != Decision.REJECTED if decision else found
            yield StoredClause(
                project_id=document.project_id,
                document=document,
                topic=topic,
                start=start,
                end=end,
                page=text.paged.page_of(start),
                text=text.document.text[start:end],
                lead_in=lead_in_of(text.document.text, spans, start),
                score=passage.score if passage and run == passage.sentences else float(scores[run, column].max()),
                found=found,
                relevant=relevant,
                probability=probability,
                likely=relevant and (bool(decision) or probability >= LIKELY),
                model=SCREEN if screened else finder.models[column],
                decision=decision,
            )


def _foreign_language(text: Text) -> str:
    codes = [code for code, _ in detect_languages(text.document.text)]
    return "" if LANGUAGE in codes else next(iter(codes), "")


def _store(project: Project, finder: Finder, search_settings: SearchSettings, scored: Scored) -> None:
    """Call with the project's lock, so that no answer or decision comes in between."""
    documents = project.documents.filter(text__in=[text.pk for text, _ in scored]).in_bulk()
    scored = [(text, logits) for text, logits in scored if text.document_id in documents]
    said: dict[tuple[int, str], dict[int, bool]] = defaultdict(dict)
    for gold in gold_topics(project, sentence__text__in=[text.pk for text, _ in scored]):
        for name in gold.looked_for:
            said[gold.text_id, name][gold.index] = name in gold.relevant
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
    ClauseSearch.objects.filter(document__in=documents).delete()
    searches = [
        ClauseSearch(
            document_id=text.document_id,
            text_id=text.pk,
            search_settings=search_settings,
            foreign_language=_foreign_language(text),
        )
        for text, _ in scored
    ]
    SearchScores.objects.bulk_create(
        SearchScores(search=search, logits=logits.tobytes())
        for search, (_, logits) in zip(ClauseSearch.objects.bulk_create(searches), scored, strict=True)
    )


def _search(project: Project, finder: Finder, search_settings: SearchSettings, text_ids: Sequence[int]) -> bool:
    """Returns False, and stops, if other settings have come into force."""
    for first in range(0, len(text_ids), DOCUMENTS_AT_ONCE):
        scored = _scored(project, finder, text_ids[first : first + DOCUMENTS_AT_ONCE])
        with transaction.atomic():
            if project_lock(project).search_settings.first() != search_settings:
                return False
            _store(project, finder, search_settings, scored)
    return True


def clauses_refresh(project: Project, document_ids: Collection[int]) -> None:
    """Work these contracts' clauses out again from their stored scores. Those that await a search are left to it."""
    finder, search_settings = Finder.in_force(project), project.search_settings.first()
    if search_settings and search_settings.columns == finder.columns:
        searches = search_settings.searches.order_by("text").values_list("document", "text")
        wanted = set(document_ids)
        _search(project, finder, search_settings, [text for document, text in searches if document in wanted])


def _others_wait(job: Job) -> bool:
    beside = kinds_in(JOB_KINDS[job.kind].queue)
    return runnable_jobs().filter(kind__in=beside).exclude(kind=job.kind, project=job.project).exists()


def clauses_job(context: JobContext) -> dict[str, object]:
    """Search the contracts that need it, and bring people's new answers into the stored clauses."""
    project = context.job.project
    finder, last_answer = Finder.in_force(project), last_topic_answer(project)
    search_settings = _settings_settle(context, finder)
    news = project.annotations.filter(kind=Kind.TOPIC, pk__gt=search_settings.last_answer, origin__in=BY_PEOPLE)
    clauses_refresh(project, set(news.values_list("sentence__text__document", flat=True)))
    SearchSettings.objects.filter(pk=search_settings.pk).update(last_answer=last_answer)
    text_ids = _unsearched(project, search_settings)
    if context.job.options.get("gives_way") and len(text_ids) > LARGE_UPLOAD:
        job_enqueue_unasked(project, TrainingJob.SEARCH_FROM_END, options=context.job.options)
    return _backlog_search(context, finder, search_settings, text_ids)


def end_job(context: JobContext) -> dict[str, object]:
    """Search a large backlog from its end, so that a second worker meets `clauses_job` half way."""
    finder = Finder.in_force(context.job.project)
    search_settings = _settings_settle(context, finder)
    return _backlog_search(context, finder, search_settings, _unsearched(context.job.project, search_settings)[::-1])


def _backlog_search(
    context: JobContext, finder: Finder, search_settings: SearchSettings, text_ids: Sequence[int]
) -> dict[str, object]:
    project, began, searches = context.job.project, time.monotonic(), search_settings.searches
    total, done = searches.count() + len(text_ids), 0
    for first in range(0, len(text_ids), DOCUMENTS_AT_ONCE):
        batch = set(text_ids[first : first + DOCUMENTS_AT_ONCE])
        batch.difference_update(searches.filter(text__in=batch).values_list("text", flat=True))
        if not _search(project, finder, search_settings, sorted(batch)):
            break
        done += len(batch)
        searched = min(searches.count(), total)
        context.report(searched / total, f"Contract {searched:,} of {total:,}")
        # A long search gives way to training and to newer settings. The poll takes it up again.
        if context.job.options.get("gives_way") and time.monotonic() - began > GIVE_WAY_AFTER_SECONDS:
            if _others_wait(context.job) or Finder.in_force(project).columns != search_settings.columns:
                break
            began = time.monotonic()
    said = f"Contracts searched: {done:,}. Topics: {len(finder.topics)}." if done else "The search is up to date."
    return {"searched": done, "message": said}


def search_is_due(project: Project, finder: Finder) -> bool:
    """Whether some contract awaits a search, or the topics, their models or the answers have changed."""
    search_settings, read = project.search_settings.first(), project.documents.filter(state=DocumentState.READ).count()
    if search_settings is None:
        return bool(read and finder.topics)
    outdated = search_settings.columns != finder.columns or search_settings.last_answer < last_topic_answer(project)
    return outdated or search_settings.searches.count() < read


def search_schedule(project: Project, finder: Finder) -> None:
    """Queue a search if one is due. Records come first, so during a large upload it waits."""
    unread = project.documents.filter(state=DocumentState.WAITING, pages_to_ocr=0).order_by()
    if search_is_due(project, finder) and (project.reading_paused or not unread[LARGE_UPLOAD:].exists()):
        job_enqueue_unasked(project, TrainingJob.SEARCH, options={"gives_way": True})
