"""Adds labelled texts to a project: all of a file or nothing, and nothing twice.

Everything is worked out first. The one transaction then only inserts finished rows, so other writers hardly wait.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef

from annotation.activity.log import activity_record
from annotation.core.bulk import BulkInsert, bulk_transaction
from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.errors import RefusedError
from annotation.exchange.entities import entity_news, labels_settle, sentence_answers
from annotation.exchange.formats.files import is_register, labelled_texts, parts_of
from annotation.exchange.formats.texts import LabelledText, TextPlace, places_of
from annotation.exchange.known_values import RegisterReport, register_import
from annotation.exchange.matching import CHUNK, ImportEntry, entries_match
from annotation.exchange.placing import (
    NewDocument,
    document_inserts,
    documents_link,
    documents_prepare,
    imported_documents,
)
from annotation.exchange.report import ImportReport
from annotation.exchange.topics import topic_news, topics_settle
from annotation.labelling.answers import labels_changed
from annotation.labelling.cases import cases_refresh
from annotation.labelling.labels import label_name, label_set_of
from annotation.labelling.queue.waiting import unopened
from annotation.models import Annotation, Concern, Kind, Origin, Project
from annotation.models.activity import Action
from annotation.projects.services import label_add

MOST_SENTENCES = 150_000
CHARACTERS_A_SENTENCE = 150
LONGEST_NAME = 254
ATTEMPTS = 3
CASES_AT_ONCE = 1000
WRITERS_LOOK_EVERY = 0.1
"""In seconds. SQLite's waiting writers get their turn only in a pause this long."""


class _OvertakenError(Exception):
    """Another import or a deletion changed what this one had found."""


def file_import(
    project: Project,
    path: Path,
    *,
    name: str | None = None,
    annotator: str = "",
    renames: Iterable[str] = (),
    add_labels: bool = False,
) -> ImportReport | RegisterReport:
    """`renames` are written `OLD=NEW`, or `OLD=` to drop a label. `annotator` stands where the file names nobody."""
    name = storable((name or path.name).encode(errors="replace").decode())
    if is_register(path, name):
        register = register_import(project, path)
        activity_record(project, Action.IMPORT, f"Imported known values from {name}.")
        return register
    changes = _renames(renames)
    for _ in range(ATTEMPTS):
        with suppress(_OvertakenError):
            texts = labelled_texts(parts_of(path, name))
            return _texts_import(project, texts, name, annotator.strip(), changes, add_labels=add_labels)
    raise RefusedError("Other imports ran at the same time. Nothing was added; start this one again.")


def _texts_import(
    project: Project,
    texts: Iterable[LabelledText],
    name: str,
    annotator: str,
    renames: Mapping[str, str],
    *,
    add_labels: bool,
) -> ImportReport:
    report = ImportReport()
    marked, judged = _entries(texts, annotator, report)
    if not (marked or judged):
        raise RefusedError(f"{name} holds no labelled text.")
    labels_settle(project, marked, renames, report, add=add_labels)
    topics_settle(project, judged, renames)
    expected = _imported_answers(project)
    marked = entries_match(project, marked, Kind.ENTITY)
    judged = entries_match(project, judged, Kind.TOPIC)
    entries = [*marked, *judged]
    report.passed_over += report.texts - len(entries)
    contested = [one for entry in entries for one in entry.sentences]
    documents: list[NewDocument] = []
    try:
        documents.extend(documents_prepare(project, entries, file=name, held=imported_documents(project).count()))
        inserts = document_inserts(project, documents, entries)
        news, replaced = _news(project, marked, judged, report)
        report.new_sentences = sum(len(new.sentences) for new in documents)
        contested += [one for entry in entries if len(entry.answers) > 1 for one in entry.sentences]
        contested += [answer.sentence for answer in news if answer.problem]
        expected += sum(answer.origin == Origin.IMPORTED for answer in news)
        inserts.append(BulkInsert(news, "sentence"))
        with bulk_transaction():
            for insert in inserts:
                insert.run()
            # The lock comes last, so that on PostgreSQL the project's annotators wait for none of the above.
            project_lock(project)
            if _imported_answers(project) != expected:
                raise _OvertakenError
            _finish(project, marked, news, replaced, report)
            activity_record(project, Action.IMPORT, f"Imported {report.new_answers:,} answers from {name}.")
    except BaseException as error:
        for new in documents:
            new.document.original.delete(save=False)
        if isinstance(error, IntegrityError):
            raise _OvertakenError from error
        raise
    _cases_update(project, {sentence.pk for sentence in contested}, news, report)
    return report


def _imported_answers(project: Project) -> int:
    return project.annotations.filter(origin=Origin.IMPORTED).count()


def _entries(
    texts: Iterable[LabelledText], annotator: str, report: ImportReport
) -> tuple[list[ImportEntry], list[ImportEntry]]:
    """Those about entities, and those about topics."""
    entries: dict[tuple[TextPlace, bool], ImportEntry] = {}
    size = 0
    for place, text in places_of(texts):
        if not (text.answers and text.text.strip()):
            report.passed_over += 1
            continue
        entry = entries.setdefault((place, text.about_topics), ImportEntry(text))
        entry.answers |= {(answer.annotator or annotator)[:LONGEST_NAME]: answer for answer in text.answers}
        size += len(text.answers) * (1 if entry.is_sentence else len(text.text) // CHARACTERS_A_SENTENCE)
        if size > MOST_SENTENCES:
            raise RefusedError(
                f"{text.line}: one import takes about {MOST_SENTENCES:,} sentences. Split the file here."
            )
    report.texts = len(entries)
    marked, judged = ([entry for (_, kind), entry in entries.items() if kind == topics] for topics in (False, True))
    return marked, judged


def _renames(given: Iterable[str]) -> dict[str, str]:
    parts = [rename.partition("=") for rename in given]
    if not all(sign for _, sign, _ in parts):
        raise RefusedError("Write a change of label as OLD=NEW, or as OLD= to leave it out.")
    return {label_name(old): label_name(new) for old, _, new in parts}


def _news(
    project: Project, marked: Sequence[ImportEntry], judged: Sequence[ImportEntry], report: ImportReport
) -> tuple[list[Annotation], list[int]]:
    """The answers to store, and the ids of those that they replace."""
    label_set = cache(partial(label_set_of, project))
    answers = [
        (entry, answer)
        for entry in marked
        for name, given in entry.answers.items()
        for answer in sentence_answers(project, entry, name, given, label_set)
    ]
    parts = [entity_news(project, answers[first : first + CHUNK], report) for first in range(0, len(answers), CHUNK)]
    parts.append(topic_news(project, judged, label_set))
    news = [answer for own, _ in parts for answer in own]
    replaced = [pk for _, own in parts for pk in own]
    report.count(news, len(replaced))
    return news, replaced


def _finish(
    project: Project, entries: Sequence[ImportEntry], news: list[Annotation], replaced: list[int], report: ImportReport
) -> None:
    for label in report.new_labels:
        try:
            label_add(project, name=label)
        except RefusedError as error:
            line = next(e.source.line for e in entries for a in e.answers.values() for s in a.spans if s.label == label)
            raise RefusedError(f"{line}, label {label[:60]}: {error}") from error
    documents_link(project)
    for first in range(0, len(replaced), CHUNK):
        Annotation.objects.filter(pk__in=replaced[first : first + CHUNK]).update(current=False)
    answered = Annotation.objects.filter(sentence=OuterRef("sentence"), origin=Origin.IMPORTED, kind=Kind.ENTITY)
    unopened(project).filter(Exists(answered)).delete()
    teaching = (one for one in news if one.kind == Kind.ENTITY and (one.origin == Origin.IMPORTED or one.spans))
    labels_changed(project, sum(1 for _ in teaching))


def _cases_update(project: Project, sentence_ids: set[int], news: Sequence[Annotation], report: ImportReport) -> None:
    """The review queue follows from the answers, so it is updated in short steps after they are stored.

    Sentences with no news are included, so that importing a file again mends an import that broke off here.
    """
    changed = {answer.sentence.pk for answer in news}
    suspected = set(project.cases.filter(concern=Concern.LABEL_ERROR).values_list("sentence", flat=True))
    ids = sorted(sentence_ids - (suspected - changed))
    for first in range(0, len(ids), CASES_AT_ONCE):
        time.sleep(WRITERS_LOOK_EVERY if first else 0)
        with transaction.atomic():
            cases_refresh(project_lock(project), ids[first : first + CASES_AT_ONCE])
    disputed = project.cases.filter(concern=Concern.DISPUTE).values_list("sentence", flat=True)
    report.disputed = len(changed.intersection(disputed))
