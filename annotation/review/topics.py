"""What a reviewer is shown of a sentence's topics, and the decision that ends a dispute about them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import Judgement, marked_in, settle_topics
from annotation.labelling.labels import label_set_of, topics_of
from annotation.labelling.queue.topics import topic_answer, topic_spans
from annotation.models import Annotation, Case, Kind, Origin, Outcome, Project, Sentence
from annotation.review.services import Reviewed, decision_record


@dataclass(frozen=True)
class ReviewQuestion:
    topic: str
    definition: str
    said_yes: list[str]
    said_no: list[str]
    relevant: bool | None
    """As it stands. None while people differ, or no answer is usable."""


@dataclass(frozen=True)
class TopicBrief(Reviewed):
    questions: list[ReviewQuestion]


def _name(answer: Annotation) -> str:
    return f"{answer.given_by} (decided)" if answer.origin == Origin.ADJUDICATED else answer.given_by or "Imported"


def _questions(project: Project, history: Sequence[Annotation]) -> list[ReviewQuestion]:
    current = [answer for answer in history if answer.current]
    usable = [
        (_name(answer), Judgement(answer.origin, frozenset(answer.label_set.names), marked_in(answer.spans)))
        for answer in current
        if answer.outcome == Outcome.LABELLED
    ]
    settled = settle_topics(judgement for _, judgement in usable)
    asked = {*settled, *(name for one in current if one.outcome == Outcome.SET_ASIDE for name in one.label_set.names)}
    return [
        ReviewQuestion(
            topic.name,
            topic.definition,
            [name for name, said in usable if topic.name in said.relevant],
            [name for name, said in usable if topic.name in said.looked_for - said.relevant],
            settled[topic.name][1] if topic.name in settled else None,
        )
        for topic in topics_of(project)
        if topic.name in asked
    ]


def topic_brief_of(project: Project, sentence: Sentence) -> TopicBrief:
    history = list(
        sentence.annotations.filter(kind=Kind.TOPIC, origin__in=BY_PEOPLE).select_related("author", "label_set")
    )
    case = Case.objects.filter(sentence=sentence, kind=Kind.TOPIC).first()
    questions = sorted(_questions(project, history), key=lambda question: question.relevant is not None)
    return TopicBrief(sentence, case, history, questions)


@transaction.atomic
def topics_adjudicate(
    project: Project, sentence: Sentence, *, relevant: Collection[str], by: User, revision: int | None = None
) -> Annotation:
    """Store the answer that outranks the others, on every topic that people were asked about."""
    project = project_lock(project)
    brief = topic_brief_of(project, sentence)
    if repeated := brief.decided_by(by, topic_spans(sentence, set(relevant))):
        return repeated
    brief.check(revision, answered=bool(brief.questions))
    asked = {question.topic for question in brief.questions}
    if unasked := sorted(set(relevant) - asked):
        raise RefusedError(f"Nobody was asked whether this sentence is about {unasked[0][:60]}.")
    given = {"origin": Origin.ADJUDICATED, "author": by, "independent": False}
    decision = topic_answer(sentence, set(relevant), label_set=label_set_of(project, asked), **given)
    decision.save()
    decision_record(decision)
    return decision
