"""Questions about topics, and the answers that come from no task."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.core.projects import project_lock
from annotation.labelling.gold.topics import HELD_OUT, GoldTopics, gold_topics
from annotation.labelling.labels import label_set_of, label_sets_within, topic_names, topics_of
from annotation.labelling.queue.waiting import unopened
from annotation.models import Annotation, Kind, Label, Origin, Project, Purpose, Sentence, Task, TaskState

__all__ = [
    "GoldTopics",
    "TopicQuestion",
    "gold_topics",
    "held_out_sentences",
    "last_topic_answer",
    "model_answers_store",
    "questions_queue",
    "recall_tasks_queue",
    "recall_tasks_withdraw",
    "topic_answer",
    "topic_spans",
    "topic_tasks",
    "topic_unask",
    "topics_asked",
    "topics_of",
]

CHUNK = 5000


class TopicQuestion(NamedTuple):
    sentence_id: int
    topics: frozenset[str]
    reason: str


def topic_tasks(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(kind=Kind.TOPIC)


def last_topic_answer(project: Project) -> int:
    return int(project.annotations.filter(kind=Kind.TOPIC).aggregate(last=Max("pk", default=0))["last"])


def held_out_sentences(project: Project) -> set[int]:
    """The ids of the sentences that no clause model may learn from, on whichever side they lie."""
    return set(topic_tasks(project).filter(purpose__in=HELD_OUT).values_list("sentence_id", flat=True))


def questions_queue(project: Project, questions: Sequence[TopicQuestion], *, purpose: Purpose, chosen_by: str) -> int:
    """Queue questions about topics, behind those of the same purpose. Call with the project's lock."""
    last = dict(topic_tasks(project).values_list("sentence_id").annotate(Max("question")).order_by())
    waiting = topic_tasks(project).filter(state=TaskState.QUEUED, turn=0, purpose=purpose)
    first_rank = waiting.aggregate(last=Max("rank", default=-1))["last"] + 1
    label_set, tasks = cache(partial(label_set_of, project)), []
    for rank, (sentence_id, topics, reason) in enumerate(questions, first_rank):
        last[sentence_id] = last.get(sentence_id, 0) + 1
        place = {"project": project, "sentence_id": sentence_id, "kind": Kind.TOPIC, "question": last[sentence_id]}
        why = {"purpose": purpose, "rank": rank, "reason": reason, "chosen_by": chosen_by}
        tasks.append(Task(**place, **why, label_set=label_set(topics)))
    return len(Task.objects.bulk_create(tasks, batch_size=2000))


def topics_asked(project: Project, tasks: QuerySet[Task], *, by: str = "sentence_id") -> dict[int, set[str]]:
    label_sets = label_sets_within(project, topic_names(project))
    asked: dict[int, set[str]] = defaultdict(set)
    for key, label_set in tasks.values_list(by, "label_set_id"):
        asked[key] |= label_sets[label_set]
    return asked


@transaction.atomic
def recall_tasks_queue(project: Project, sentence_ids: Sequence[int], topics: Iterable[Label] | None = None) -> int:
    """Ask about each sentence, in this order, for whichever of the topics no test set or recall audit has asked yet."""
    project = project_lock(project)
    wanted = frozenset(topic.name for topic in (topics_of(project) if topics is None else topics))
    asked = topics_asked(project, topic_tasks(project).filter(purpose__in=HELD_OUT, program=""))
    reason = "Drawn at random, to measure recall"
    questions = [TopicQuestion(pk, left, reason) for pk in dict.fromkeys(sentence_ids) if (left := wanted - asked[pk])]
    sampled = unopened(project, Kind.TOPIC)
    sampled.filter(sentence__in={*sentence_ids} & {*sampled.values_list("sentence_id", flat=True)}).delete()
    return questions_queue(project, questions, purpose=Purpose.RECALL, chosen_by="chance")


@transaction.atomic
def recall_tasks_withdraw(project: Project) -> int:
    waiting = topic_tasks(project_lock(project)).filter(purpose=Purpose.RECALL, state=TaskState.QUEUED, turn=0)
    return waiting.delete()[0]


def topic_unask(topic: Label) -> None:
    """Take a retired topic out of the questions that wait. Call with the project's lock."""
    waiting = topic_tasks(topic.project).filter(state=TaskState.QUEUED)
    for label_set in topic.project.label_sets.filter(pk__in=waiting.values("label_set")):
        if label_set.names == [topic.name]:
            waiting.filter(label_set=label_set, annotations=None).delete()
        elif topic.name in label_set.names:
            rest = label_set_of(topic.project, set(label_set.names) - {topic.name})
            waiting.filter(label_set=label_set).update(label_set=rest)


def topic_spans(sentence: Sentence, relevant: Collection[str]) -> list[list[Any]]:
    return [[sentence.start, sentence.start + len(sentence.content), name] for name in sorted(relevant)]


def topic_answer(sentence: Sentence, relevant: Collection[str], **details: Any) -> Annotation:
    spans = topic_spans(sentence, relevant)
    return Annotation(project_id=sentence.project_id, sentence=sentence, kind=Kind.TOPIC, spans=spans, **details)


@transaction.atomic
def model_answers_store(project: Project, topic: Label, answers: Mapping[int, bool], *, by: str) -> int:
    """Returns how many were news. Each replaces what any model said before about the sentence and topic."""
    label_set, ids, stored = label_set_of(project_lock(project), [topic.name]), sorted(answers), 0
    given: dict[str, Any] = {"origin": Origin.MODEL, "label_set": label_set}
    for chunk in (ids[first : first + CHUNK] for first in range(0, len(ids), CHUNK)):
        earlier = Annotation.objects.filter(sentence__in=chunk, kind=Kind.TOPIC, current=True, task=None, **given)
        held = {pk: bool(spans) for pk, spans in earlier.values_list("sentence_id", "spans")}
        news = [pk for pk in chunk if held.get(pk) != answers[pk]]
        earlier.filter(sentence__in=news).update(current=False)
        rows = [
            topic_answer(sentence, [topic.name] * answers[sentence.pk], annotator=by[:254], independent=False, **given)
            for sentence in project.sentences.filter(pk__in=news)
        ]
        stored += len(Annotation.objects.bulk_create(rows))
    return stored
