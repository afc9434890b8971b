"""Adds labelled texts to a project: all of a file or nothing, and nothing twice."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from django.db import transaction

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.errors import RefusedError
from annotation.exchange.entities import labels_settle, new_answers_store, sentence_answers
from annotation.exchange.formats.files import is_register, labelled_texts, parts_of
from annotation.exchange.formats.texts import LabelledText, TextPlace, places_of
from annotation.exchange.known_values import RegisterReport, register_import
from annotation.exchange.placing import (
    CHUNK,
    ImportEntry,
    NewDocument,
    documents_prepare,
    documents_save,
    entries_match,
    imported_documents,
)
from annotation.exchange.report import ImportReport
from annotation.exchange.topics import topics_settle, topics_store
from annotation.labelling.labels import label_name, label_set_of
from annotation.models import Project
from annotation.models.activity import Action
from annotation.projects.services import label_add

# One transaction stores them all, and every other writer waits for it.
MOST_SENTENCES = 150_000
CHARACTERS_A_SENTENCE = 150
LONGEST_NAME = 254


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
    report = ImportReport()
    marked, judged = _entries(labelled_texts(parts_of(path, name)), annotator.strip(), report)
    entries, changes = [*marked, *judged], _renames(renames)
    if not entries:
        raise RefusedError(f"{name} holds no labelled text.")
    labels_settle(project, marked, changes, report, add=add_labels)
    topics_settle(project, judged, changes)
    held = imported_documents(project).count()
    entries_match(project, marked)
    entries_match(project, judged)
    documents: list[NewDocument] = []
    try:
        documents.extend(documents_prepare(project, entries, file=name, held=held))
        with transaction.atomic():
            project_lock(project)
            if imported_documents(project).count() != held:
                raise RefusedError("Another import ran at the same time. Nothing was added; start this one again.")
            _store(project, marked, judged, documents, report)
            activity_record(project, Action.IMPORT, f"Imported {report.new_answers:,} answers from {name}.")
    except BaseException:
        for new in documents:
            new.document.original.delete(save=False)
        raise
    return report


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


def _store(
    project: Project,
    entries: Sequence[ImportEntry],
    judged: Sequence[ImportEntry],
    documents: list[NewDocument],
    report: ImportReport,
) -> None:
    for label in report.new_labels:
        try:
            label_add(project, name=label)
        except RefusedError as error:
            line = next(e.source.line for e in entries for a in e.answers.values() for s in a.spans if s.label == label)
            raise RefusedError(f"{line}, label {label[:60]}: {error}") from error
    documents_save(project, documents, [*entries, *judged])
    report.new_sentences = sum(len(new.sentences) for new in documents)
    label_set = cache(partial(label_set_of, project))
    answers = [
        (entry, answer)
        for entry in entries
        for name, given in entry.answers.items()
        for answer in sentence_answers(project, entry, name, given, label_set)
    ]
    for first in range(0, len(answers), CHUNK):
        new_answers_store(project, answers[first : first + CHUNK], report)
    news, replaced = topics_store(project, judged, label_set)
    report.count(news, replaced)
