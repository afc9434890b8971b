"""Turns a contract's verdicts into labelled sentences.

A labelled sentence also says that its other words are not entities. So a label is taught in a sentence only where the
verdicts leave nothing open about it, and every other label stays unknown there.
"""

from collections.abc import Sequence
from itertools import pairwise

from django.db.models.functions import Length

from annotation.labelling.answers import labels_changed
from annotation.labelling.labels import label_set_of
from annotation.labelling.queue.entities import pattern_prefill
from annotation.models import Annotation, Document, Origin, Sentence, Split
from diligence.models.contracts import Verdict, VerdictKind
from diligence.records.fields import field_named
from diligence.records.verified import ReviewedRecord
from diligence.review.evidence import overlap
from diligence.review.known_values import known_values_update
from lexiscan.record import Record
from lexiscan.values.names import is_short_form, party_name, same_party
from lexiscan.values.text import squeeze
from models.text.spans import Span


def verdicts_teach(document: Document, found: Record, record: ReviewedRecord, verdicts: Sequence[Verdict]) -> None:
    """Teach the rankers and the tagger what a contract's verdicts say. Call with the project's lock.

    The tagger learns nothing on the test side, whose answers must not be swayed by a model's.
    """
    known_values_update(document, found, record, verdicts)
    if document.family is None or document.family.split != Split.TRAINING:
        return
    project = document.project
    right, wrong, authors = _claims(record, verdicts, set(project.label_names()))
    candidates = [Span(entity.start, entity.end, entity.label) for entity in found.entities]
    candidates += [Span(e["start"], e["end"], e["label"]) for verdict in verdicts for e in verdict.evidence]
    held = Annotation.objects.filter(sentence__text=document.text_id, origin=Origin.CORRECTED, current=True)
    stale = {answer.sentence_id: answer for answer in held}
    news = []
    for sentence in _sentences_at(document, [*right, *wrong]):
        labels, marks = _settled_spans(sentence, right, wrong, candidates)
        if not labels:
            continue
        label_set, spans = label_set_of(project, labels), [list(mark[:3]) for mark in marks]
        earlier = stale.get(sentence.pk)
        if earlier and (earlier.label_set_id, earlier.spans) == (label_set.pk, spans):
            del stale[sentence.pk]
            continue
        news.append(
            Annotation(
                project=project,
                sentence=sentence,
                author_id=[author for span, author in authors if overlap(span[:2], _stretch(sentence))][-1],
                origin=Origin.CORRECTED,
                independent=False,
                prefilled=True,
                label_set=label_set,
                spans=spans,
            )
        )
    Annotation.objects.filter(pk__in=[answer.pk for answer in stale.values()]).update(current=False)
    Annotation.objects.bulk_create(news)
    labels_changed(project, len({*stale, *(answer.sentence_id for answer in news)}))


def _claims(
    record: Record, verdicts: Sequence[Verdict], labels: set[str]
) -> tuple[list[Span], list[Span], list[tuple[Span, int]]]:
    """The spans that are surely right, those that are surely wrong, and who said so of each."""
    parties = sum(verdict.field == "parties" and verdict.kind != VerdictKind.REMOVED for verdict in verdicts)
    # Until then a party may be missing from the very sentence that names the others.
    if parties < max(2, len(record.parties)):
        labels = labels - {"PARTY"}
    right: list[Span] = []
    wrong: list[Span] = []
    authors = []
    for verdict in verdicts:
        label, removed = field_named(verdict.field).label, verdict.kind == VerdictKind.REMOVED
        # An amount that does not belong in the record is still an amount, and a party listed twice is still a party.
        still_one = label == "MONEY" or (label == "PARTY" and _is_listed(verdict.value["name"], record))
        if label in labels and not (removed and still_one):
            spans = [Span(start, end, label) for start, end in verdict.certain]
            (wrong if removed else right).extend(spans)
            authors += [(span, verdict.by_id) for span in spans]
    return right, wrong, authors


def _is_listed(name: str, record: Record) -> bool:
    removed = party_name(name)
    return any(
        same_party(removed, party_name(other))
        or is_short_form(removed, party_name(other))
        or squeeze(name) in squeeze(other)
        or squeeze(other) in squeeze(name)
        for party in record.parties
        for other in (party.name, *party.aliases)
    )


def _stretch(sentence: Sentence) -> tuple[int, int]:
    return sentence.start, sentence.start + len(sentence.content)


def _sentences_at(document: Document, spans: list[Span]) -> list[Sentence]:
    sentences = Sentence.objects.filter(text=document.text_id)
    extents = sentences.values_list("pk", "start", Length("content"))
    ids = [pk for pk, start, size in extents if any(start <= span.start < start + size for span in spans)]
    return list(sentences.filter(pk__in=ids))


def _settled_spans(
    sentence: Sentence, right: list[Span], wrong: list[Span], candidates: list[Span]
) -> tuple[set[str], list[Span]]:
    """The labels that are settled in the sentence, and their spans."""
    start, end = _stretch(sentence)
    settled = [span for span in (*right, *wrong) if start <= span.start and span.end <= end]
    hints = [hint.shifted(start) for hint in pattern_prefill(Span(*hint) for hint in sentence.hints)]
    still_open = {
        candidate.label
        for candidate in (*candidates, *hints)
        if overlap(candidate[:2], (start, end))
        and not any(span.label == candidate.label and span.overlaps(candidate) for span in settled)
    }
    labels = {span.label for span in settled} - still_open
    marks = sorted({span for span in settled if span.label in labels and span in right})
    return (set(), []) if any(one.overlaps(other) for one, other in pairwise(marks)) else (labels, marks)
