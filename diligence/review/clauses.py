"""A reviewer's word on a clause. It outlasts every search, and is stored as answers that the models learn from."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.labelling.cases import cases_refresh
from annotation.labelling.labels import label_set_of
from annotation.labelling.queue.topics import topic_answer
from annotation.models import Annotation, Document, Kind, Label, Origin, Outcome, Sentence
from annotation.models.activity import Action
from lexiscan.clauses.lists import lead_in_of
from lexiscan.clauses.provisions import checked_answer
from models.clauses.interface import LIKELY
from training.clauses.merging import sentences_within
from training.clauses.texts import Text, texts_load
from training.models.clauses import NOTHING_SAID, Decision, StoredClause

LONGEST_CLAUSE = 20_000


def _text_of(document: Document) -> Text:
    text = next(texts_load(document.project, [document.text_id or 0]), None)
    if text is None:
        raise RefusedError("The contract has not been read yet.")
    return text


def _locked(clause: StoredClause) -> StoredClause:
    project_lock(clause.project)
    found = clause.document.clauses.filter(pk=clause.pk).first()
    if found is None:
        raise RefusedError("The contract was searched again meanwhile, and this passage has changed. Reload the page.")
    return found


def _answers_withdraw(clause: StoredClause) -> None:
    withdrawn = list(clause.answers.all())
    clause.answers.update(current=False)
    clause.answers.clear()
    for answer in withdrawn:
        answer.pk, answer.outcome, answer.spans = None, Outcome.DELETED, []
    Annotation.objects.bulk_create(withdrawn)
    cases_refresh(clause.project, [answer.sentence_id for answer in withdrawn])


def _decide(clause: StoredClause, text: Text, decision: Decision, by: User) -> None:
    clause.decision, clause.decided_by, clause.decided_at = decision, by, timezone.now()
    clause.likely = clause.relevant = decision != Decision.REJECTED
    clause.save()
    _answers_withdraw(clause)
    spans, name = text.document.sentences, clause.topic.name
    indexes = set(sentences_within(spans, clause.start, clause.end))
    if not clause.relevant:  # what another clause holds is relevant all the same
        for place in clause.document.clauses.filter(topic=clause.topic, relevant=True).values_list("start", "end"):
            indexes -= {*sentences_within(spans, *place)}
    given = {"origin": Origin.ADJUDICATED, "author": by, "independent": False, "prefilled": clause.score is not None}
    label_set = label_set_of(clause.project, [name])
    answers = [
        topic_answer(sentence, [name] * clause.relevant, label_set=label_set, **given)
        for sentence in Sentence.objects.filter(text=text.pk, index__in=indexes).order_by("index")
    ]
    clause.answers.set(Annotation.objects.bulk_create(answers))
    cases_refresh(clause.project, [answer.sentence_id for answer in answers])
    _record(clause, decision.label)


def _record(clause: StoredClause, done: str) -> None:
    what = f"{done} a clause on {clause.topic.title}, on page {clause.page} of {clause.document.name}."
    activity_record(clause.project, Action.REVIEW, what)


@transaction.atomic
def clause_decide(clause: StoredClause, *, accept: bool, by: User, says: list[str] | None = None) -> StoredClause:
    """Accept or reject a passage. `says` is the reviewer's own account of what it provides."""
    clause = _locked(clause)
    if says is not None:
        try:
            clause.corrected_says = checked_answer(clause.topic.name, says) or NOTHING_SAID
        except ValueError as error:
            raise RefusedError(str(error)) from error
    decision = Decision.REJECTED if not accept else Decision.ADDED if clause.score is None else Decision.ACCEPTED
    _decide(clause, _text_of(clause.document), decision, by)
    return clause


@transaction.atomic
def clause_add(document: Document, topic: Label, *, start: int, end: int, by: User) -> StoredClause:
    """Add a passage that the model missed. Offsets count from the start of the contract's text."""
    project, text = project_lock(document.project), _text_of(document)
    if topic.project_id != project.pk or topic.kind != Kind.TOPIC or topic.retired:
        raise RefusedError("The project has no such topic.")
    content = text.document.text
    if not (0 <= start < end <= len(content) and sentences_within(text.document.sentences, start, end)):
        raise RefusedError("Select some of the contract's words first.")
    if end - start > LONGEST_CLAUSE:
        raise RefusedError(f"A clause can have at most {LONGEST_CLAUSE:,} characters. Add it in parts.")
    words = content[start:end].strip()
    start = content.index(words, start)
    place = {"start": start, "end": start + len(words), "page": text.paged.page_of(start), "text": words}
    overlapping = document.clauses.filter(topic=topic, start__lt=place["end"], end__gt=start)
    if overlapping.filter(relevant=True).exclude(decided_by=None).exists():
        raise RefusedError(f"A reviewer has already put these words under {topic.name}. Undo that first.")
    overlapping.filter(decided_by=None).delete()  # the next search brings back whatever lies outside the new one
    lead_in = lead_in_of(content, text.document.sentences, start)
    clause = StoredClause(project=project, document=document, topic=topic, found=False, lead_in=lead_in, **place)
    _decide(clause, text, Decision.ADDED, by)
    return clause


@transaction.atomic
def clause_undo(clause: StoredClause) -> None:
    """Take back a reviewer's decision. A passage that was added goes with it."""
    clause = _locked(clause)
    if clause.decided_by is None:
        raise RefusedError("No reviewer has decided on this clause, so there is nothing to undo.")
    _answers_withdraw(clause)
    _record(clause, "Withdrew the decision on")
    if clause.score is None:
        clause.delete()
    else:
        clause.decision, clause.decided_by, clause.decided_at, clause.relevant = "", None, None, clause.found
        clause.likely = clause.found and (clause.probability or 0) >= LIKELY
        clause.corrected_says = ""
        clause.save()
