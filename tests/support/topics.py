"""People who answer questions about topics."""

from django.utils import timezone

from annotation.labelling.answers import Answer
from annotation.labelling.assignment import task_next
from annotation.labelling.labels import topics_of
from annotation.labelling.queue.topics import TopicQuestion, questions_queue
from annotation.models import Kind, Purpose
from tests.support.projects import answer_store, result_from_topics
from training.topics.services import topic_retire

ASSIGNMENT, CONTROL = "Anti-Assignment", "Change Of Control"
AWKWARD = 'Fees <b>over</b> $text & "more"'


def keep_only(project, *names):
    for topic in topics_of(project):
        if topic.name not in names:
            topic_retire(topic)


def ask(project, sentences, *topics, purpose=Purpose.SAMPLED):
    questions = [TopicQuestion(sentence.pk, frozenset(topics), "Chosen") for sentence in sentences]
    return questions_queue(project, questions, purpose=purpose, chosen_by="a test")


def next_question(project, user):
    return task_next(project, user, kind=Kind.TOPIC)


def tick(task, *topics, skipped=False):
    return answer_store(task, Answer(task.pk, result_from_topics(topics), skipped, 4.0), at=timezone.now())
