"""A round for topics replaces their unopened questions with those that now teach most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from hashlib import sha256
from itertools import islice, zip_longest

import numpy as np
from django.db import transaction

from annotation.core.projects import project_lock
from annotation.jobs.cursors import cursor_move, cursor_of
from annotation.jobs.polls import is_resting
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.catalogue import catalogue
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import in_focus
from annotation.labelling.queue.topics import (
    TopicQuestion,
    held_out_sentences,
    questions_queue,
    topic_tasks,
    topics_asked,
)
from annotation.labelling.queue.waiting import unopened
from annotation.models import DocumentState, Kind, Label, Project, Purpose, Sentence, Split
from models.clauses.calibration import likely_scores
from training.clauses.finder import Finder, clause_model
from training.clauses.scores import scores_of
from training.clauses.texts import Text, texts_load
from training.job_table import TrainingJob
from training.models import Architecture, ModelVersion
from training.registry.services import newest_version
from training.runs.topics import wording_of

TOPICS_A_ROUND = 5
MOST_TOPICS_A_QUESTION = 3
RUN = 10
"""Questions on one topic come this many in a row, so that its definition stays in mind."""
HEAD_START = 200
"""A topic that the starter knows counts as having this many answers."""
POOL_CHARACTERS = 3_000_000
PROMISING_A_TOPIC = 15
OPENING_TEXTS = 200
REST = timedelta(seconds=10)


def _chooser(project: Project) -> Finder:
    return Finder.of(project, newest_version(project, Architecture.CLAUSES))


def _asked(project: Project) -> dict[int, set[str]]:
    """By fingerprint, the topics that people have answered or been asked."""
    shown = topic_tasks(project).exclude(pk__in=unopened(project, Kind.TOPIC))
    asked = topics_asked(project, shown, by="sentence__fingerprint")
    answered = project.annotations.filter(kind=Kind.TOPIC, current=True).values("sentence")
    fingerprints = dict(Sentence.objects.filter(pk__in=answered).values_list("pk", "fingerprint"))
    for gold in gold_topics(project):
        asked[fingerprints.get(gold.sentence_id, 0)] |= gold.looked_for
    return asked


def _neediest(finder: Finder, asked: dict[int, set[str]]) -> list[Label]:
    answers = Counter(name for names in asked.values() for name in names)
    answers.update(dict.fromkeys(catalogue(), HEAD_START))
    return sorted(in_focus(finder.topics), key=lambda topic: answers[topic.name])[:TOPICS_A_ROUND]


def _pool(project: Project, topics: Sequence[Label]) -> list[Text]:
    """Of a large collection, each round reads another part: by turns a contract that may hold a topic, and any."""
    documents = project.documents.filter(family__split=Split.TRAINING, text__isnull=False)
    seed = project.rounds.count()
    lengths = dict(documents.values_list("text", "text__length"))
    shuffled = sorted(lengths, key=lambda text: sha256(f"{seed} {text}".encode()).digest())
    found = [set(topic.clauses.filter(relevant=True).values_list("document__text", flat=True)) for topic in topics]
    promising = [[text for text in shuffled if text in texts][:PROMISING_A_TOPIC] for texts in found]
    by_turns = [text for turn in zip_longest(*promising) for text in turn if text]
    order = list(dict.fromkeys(text for pair in zip_longest(shuffled, by_turns) for text in pair if text))
    fitting = np.searchsorted(np.cumsum([lengths[text] for text in order]), POOL_CHARACTERS) + 1
    return list(texts_load(project, sorted(order[:fitting])))


def _questions(context: JobContext, finder: Finder, asked: dict[int, set[str]]) -> Iterator[list[TopicQuestion]]:
    """One list for each topic of the round. A question also names any other topic that is likely in its sentence."""
    from models.clauses.asking import choose_sentences

    project = context.job.project
    topics, held_out = _neediest(finder, asked), held_out_sentences(project)
    pool = _pool(project, topics) if topics else []
    documents = [text.document for text in pool]
    scores: dict[ModelVersion | None, list[np.ndarray]] = defaultdict(list)
    askable = {topic.name for topic in in_focus(finder.topics)}
    for done, topic in enumerate(topics if pool else ()):
        version = finder.versions[finder.topics.index(topic)]
        model = clause_model(version)
        for document in documents[len(scores[version]) :]:
            context.report(done / len(topics), topic.name)
            scores[version].append(model.score(document))
        barred = {
            (number, index)
            for number, text in enumerate(pool)
            for index, (pk, fingerprint) in enumerate(zip(text.sentence_ids, text.fingerprints, strict=True))
            if pk in held_out or topic.name in asked.get(fingerprint, ())
        }
        size, cutoffs, questions = -(-project.batch_size // len(topics)), likely_scores(model.offsets), []
        for chosen in choose_sentences(model, topic.name, documents, barred, size, scores=scores[version]):
            text, row = pool[chosen.document], scores[version][chosen.document][chosen.sentence]
            done_before = asked[text.fingerprints[chosen.sentence]]
            likely = [model.topic_names[at] for at in np.argsort(-row) if row[at] >= cutoffs[at]]
            names = dict.fromkeys([topic.name, *(name for name in likely if name in askable - done_before)])
            if topic.name not in done_before:
                names_asked = frozenset(list(names)[:MOST_TOPICS_A_QUESTION])
                done_before |= names_asked
                reason = f"{topic.name}: {chosen.reason}"
                questions.append(TopicQuestion(text.sentence_ids[chosen.sentence], names_asked, reason))
        yield questions


def _opening_questions(project: Project, finder: Finder, asked: dict[int, set[str]]) -> Iterator[list[TopicQuestion]]:
    """The likeliest sentences by the stored scores. They show a newcomer what is wanted, and need no model."""
    scores = scores_of(project)
    texts = list(islice(scores.texts(document__family__split=Split.TRAINING), OPENING_TEXTS))
    places = [(text_id, index) for text_id, _, rows in texts for index in range(len(rows))]
    topics = [topic for topic in _neediest(finder, asked) if topic in scores.topics] if places else []
    for topic in topics:
        column = np.concatenate([rows[:, scores.topics.index(topic)] for _, _, rows in texts])
        questions = []
        for text_id, index in (places[at] for at in np.argsort(-column)[: -(-project.batch_size // len(topics))]):
            for pk, fingerprint in Sentence.objects.filter(text=text_id, index=index).values_list("pk", "fingerprint"):
                if topic.name not in asked[fingerprint]:
                    asked[fingerprint].add(topic.name)
                    questions.append(TopicQuestion(pk, frozenset([topic.name]), f"{topic.name}: likely to be relevant"))
        yield questions


def _has_begun(project: Project) -> bool:
    """Many projects never teach their topics, and are spared the work of a full round."""
    return topic_tasks(project).exclude(opened_at=None).exists() or project.versions.filter(kind=Kind.TOPIC).exists()


def _situation(project: Project, finder: Finder) -> str:
    """Changes whenever another round would choose otherwise."""
    topics = [(topic.pk, topic.details.focus, wording_of(topic)) for topic in finder.topics]
    if _has_begun(project):
        contracts: object = project.documents.filter(state=DocumentState.READ).count()
    else:
        search_settings = project.search_settings.first()
        contracts = search_settings and (search_settings.pk, search_settings.searches.all()[:OPENING_TEXTS].count())
    return sha256(repr((topics, finder.models, contracts)).encode()).hexdigest()[:16]


def sampling_job(context: JobContext) -> dict[str, object]:
    """Replace the topics' unopened questions."""
    project = context.job.project
    finder, version = _chooser(project), newest_version(project, Architecture.CLAUSES)
    situation, asked = _situation(project, finder), _asked(project)
    opening = context.job.options.get("unasked") and not _has_begun(project)
    lists = list(_opening_questions(project, finder, asked) if opening else _questions(context, finder, asked))
    questions = [one for at in range(0, project.batch_size, RUN) for listed in lists for one in listed[at : at + RUN]]
    chosen_by = version.name if version else next(iter(finder.models), "nobody")
    with transaction.atomic():
        context.confirm()
        unopened(project_lock(project), Kind.TOPIC).delete()
        # People went on labelling meanwhile, and a topic or a contract may have gone.
        chosen = project.sentences.filter(pk__in=[question.sentence_id for question in questions])
        there = set(chosen.values_list("pk", flat=True)) - held_out_sentences(project)
        taken = topics_asked(project, topic_tasks(project).filter(sentence__in=there))
        in_use = set(_chooser(project).names)
        fresh = [
            question._replace(topics=left)
            for question in questions
            if question.sentence_id in there and (left := (question.topics & in_use) - taken[question.sentence_id])
        ]
        queued = questions_queue(project, fresh[: project.batch_size], purpose=Purpose.SAMPLED, chosen_by=chosen_by)
        read = project.documents.filter(state=DocumentState.READ).count()
        project.rounds.create(kind=Kind.TOPIC, version=version, chosen_by=chosen_by, documents_read=read, queued=queued)
        cursor_move(context.job, situation=situation, queued=queued)
    message = f"{queued} sentences were chosen by {chosen_by}."
    return {"queued": queued, "chosen_by": chosen_by, "message": message}


def round_schedule(project: Project, finder: Finder) -> None:
    """Queue a round when the questions run low, or another round would choose otherwise."""
    last = project.jobs.filter(kind=TrainingJob.SAMPLE_TOPICS).first()
    if not finder.topics or (last and (not last.finished_at or is_resting(project, last.finished_at + REST))):
        return
    documents = project.documents.order_by()
    reading = not project.reading_paused and documents.filter(state=DocumentState.WAITING, pages_to_ocr=0).exists()
    if reading or not documents.exclude(clause_search=None).exists():
        return
    before = cursor_of(project, TrainingJob.SAMPLE_TOPICS).position
    running_low = unopened(project, Kind.TOPIC).count() * 3 < before.get("queued", 0)
    if running_low or before.get("situation") != _situation(project, _chooser(project)):
        job_enqueue_unasked(project, TrainingJob.SAMPLE_TOPICS, options={"unasked": True})
