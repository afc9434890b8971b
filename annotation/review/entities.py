"""What a reviewer is shown of a sentence's marks, and the decision that ends a dispute about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from annotation.core.projects import project_lock
from annotation.labelling.answers import labels_changed
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.labels import label_set_of
from annotation.labelling.results import spans_given, spans_salvaged
from annotation.models import Annotation, Case, Kind, Origin, Outcome, Project, Sentence
from annotation.review.services import Reviewed, decision_record

Mark = tuple[int, int, str]


@dataclass(frozen=True)
class Version:
    """One way to mark the sentence, for the reviewer to take or leave."""

    by: str
    spans: list[Mark]
    problem: str = ""
    left_out: Sequence[tuple[str, str]] = ()
    """The words and label of each mark that overlaps a longer one."""


@dataclass(frozen=True)
class Brief(Reviewed):
    versions: list[Version]
    common: list[Mark]
    """Where the reviewer starts: the last decision, or else the marks that everyone made."""


def brief_of(project: Project, sentence: Sentence) -> Brief:
    revisions = sentence.annotations.filter(kind=Kind.ENTITY, origin__in=BY_PEOPLE).select_related("author")
    revisions = revisions.annotate(document_id=F("sentence__text__document_id"))
    history, labels = list(revisions), project.label_names()
    case = Case.objects.filter(sentence=sentence, kind=Kind.ENTITY).first()
    versions, decided = [], None
    for answer in history:
        if answer.current and answer.outcome in (Outcome.LABELLED, Outcome.SET_ASIDE):
            spans = [span[:3] for span in answer.sentence_spans() if span.label in labels]
            by = answer.given_by or "Imported"
            if answer.origin == Origin.ADJUDICATED:
                by, decided = f"Decided by {by}", spans
            versions.append(_set_aside(by, answer, labels) if answer.problem else Version(by, spans))
    usable = [version.spans for version in versions if not version.problem] or [one.spans for one in versions] or [[]]
    common = [span for span in usable[0] if all(span in spans for spans in usable)]
    if case and case.suggestion is not None:
        versions.append(Version("The model expected", [tuple(span) for span in case.suggestion if span[2] in labels]))
    return Brief(sentence, case, history, versions, common if decided is None else decided)


def _set_aside(by: str, answer: Annotation, labels: list[str]) -> Version:
    text = answer.sentence.content
    marks = [span[:3] for span in spans_salvaged(text, answer.raw, labels, start=answer.sentence.start)]
    kept = _longest_apart(marks)
    left_out = [(text[start:end], label) for start, end, label in marks if (start, end, label) not in kept]
    return Version(by, kept, answer.problem, left_out)


def _longest_apart(spans: list[Mark]) -> list[Mark]:
    kept: list[Mark] = []
    for span in sorted(spans, key=lambda span: span[0] - span[1]):
        if all(span[1] <= other[0] or other[1] <= span[0] for other in kept):
            kept.append(span)
    return sorted(kept)


@transaction.atomic
def sentence_adjudicate(
    project: Project, sentence: Sentence, *, spans: list[Any], by: User, revision: int | None = None
) -> Annotation:
    """Store the answer that outranks all others. `spans` count from the start of the sentence.

    `revision` is the last one that the reviewer saw, so that nobody decides on answers that have changed since.
    """
    project = project_lock(project)
    brief, labels = brief_of(project, sentence), project.label_names()
    checked = spans_given(sentence.content, spans, labels)
    placed = [list(span.shifted(sentence.start)[:3]) for span in checked]
    if repeated := brief.decided_by(by, placed):
        return repeated
    brief.check(revision, answered=bool(brief.history))
    # The reviewer judges what the others looked for, and is not asked to search for any newer label.
    asked = {name for answer in brief.history for name in answer.label_set.names if name in labels}
    sentence.annotations.filter(kind=Kind.ENTITY, origin=Origin.ADJUDICATED).update(current=False)
    decision = Annotation.objects.create(
        project=project,
        sentence=sentence,
        author=by,
        origin=Origin.ADJUDICATED,
        independent=False,
        label_set=label_set_of(project, asked | {span.label for span in checked}),
        spans=placed,
    )
    decision_record(decision)
    labels_changed(project)
    return decision
