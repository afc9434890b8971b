"""Adds labelled texts to a project: all of a file or nothing, and nothing twice."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from django.db import transaction

from annotation.activity.log import Action, activity_record
from annotation.errors import RefusedError
from annotation.exchange.formats.files import is_register, labelled_texts, parts_of
from annotation.exchange.formats.texts import Given, LabelledText, Place, places_of
from annotation.exchange.known_values import RegisterReport, register_import
from annotation.exchange.placing import (
    CHUNK,
    Entry,
    NewDocument,
    documents_prepare,
    documents_save,
    entries_match,
    imported_documents,
)
from annotation.exchange.topics import topics_settle, topics_store
from annotation.labelling.answers import labels_changed
from annotation.labelling.queue import unopened
from annotation.labelling.results import ResultError, apart
from annotation.models import Annotation, Kind, LabelSet, Origin, Outcome, Project, Purpose, Split, Task, TaskState
from annotation.projects.services import label_add, label_name, label_set_of, project_lock
from annotation.review.cases import cases_refresh
from models.text.spans import Span

# One transaction stores them all, and every other writer waits for it.
MOST_SENTENCES = 150_000
CHARACTERS_A_SENTENCE = 150
LONGEST_NAME = 254


@dataclass
class ImportReport:
    texts: int = 0
    passed_over: int = 0
    new_sentences: int = 0
    new_answers: int = 0
    replaced: int = 0
    held_out: int = 0
    new_labels: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def count(self, news: Sequence[Annotation], replaced: int) -> None:
        self.new_answers += len(news)
        self.replaced += replaced
        self.held_out += sum(answer.sentence.split == Split.AUDIT for answer in news)

    def __str__(self) -> str:
        remarks = {
            f"Earlier imported answers replaced: {self.replaced:,}.": self.replaced,
            f"Entries passed over as skipped, unlabelled or empty: {self.passed_over:,}.": self.passed_over,
            f"Answers on the audit side, which no model learns from: {self.held_out:,}.": self.held_out,
            f"Answers set aside for review: {len(self.problems):,}.": self.problems,
            f"New labels: {', '.join(self.new_labels)}.": self.new_labels,
        }
        counts = (
            f"Texts read: {self.texts:,}. New sentences: {self.new_sentences:,}. New answers: {self.new_answers:,}."
        )
        return " ".join([counts, *filter(remarks.get, remarks)])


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
    name = (name or path.name).encode(errors="replace").decode()
    if is_register(path, name):
        register = register_import(project, path)
        activity_record(project, Action.IMPORT, f"Imported known values from {name}.")
        return register
    report = ImportReport()
    marked, judged = _entries(labelled_texts(parts_of(path, name)), annotator.strip(), report)
    entries, changes = [*marked, *judged], _renames(renames)
    if not entries:
        raise RefusedError(f"{name} holds no labelled text.")
    _labels_settle(project, marked, changes, report, add=add_labels)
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


def _entries(texts: Iterable[LabelledText], annotator: str, report: ImportReport) -> tuple[list[Entry], list[Entry]]:
    """Those about entities, and those about topics."""
    entries: dict[tuple[Place, bool], Entry] = {}
    size = 0
    for place, text in places_of(texts):
        if not (text.answers and text.text.strip()):
            report.passed_over += 1
            continue
        entry = entries.setdefault((place, text.about_topics), Entry(text))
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


def _labels_settle(
    project: Project, entries: Sequence[Entry], renames: Mapping[str, str], report: ImportReport, *, add: bool
) -> None:
    """Put the project's names on the spans, and say what each answer looked for."""
    known = project.label_names()
    aliases = {label_name(label.title): label.name for label in project.entity_labels()} | {n: n for n in known}

    @cache
    def ours(label: str) -> str:
        name = renames.get(label_name(label), label_name(label))
        return aliases.get(name, name)

    first_use: dict[str, str] = {}
    for entry in entries:
        for name, answer in entry.answers.items():
            spans = sorted({span._replace(label=ours(span.label)) for span in answer.spans if ours(span.label)})
            entry.answers[name] = answer._replace(spans=spans)
            for span in spans:
                first_use.setdefault(span.label, entry.source.line)
    report.new_labels = [label for label in first_use if label not in known]
    # Once people label, a new label changes their screens, and a misspelt one would do so unasked.
    if report.new_labels and not add and project.annotations.filter(kind=Kind.ENTITY, origin=Origin.PERSON).exists():
        label = report.new_labels[0]
        raise RefusedError(
            f"{first_use[label]}: the project has no label {label}. Have the import add new labels, "
            f"or rename it, as in {label}={known[0]}."
        )
    # A file that never uses a label says nothing about it.
    in_file, possible = frozenset(first_use or known), {*first_use, *known}
    for entry in entries:
        for name, answer in entry.answers.items():
            stated = answer.looked_for is not None
            labels = possible & {*map(ours, answer.looked_for or ()), *(span.label for span in answer.spans)}
            entry.answers[name] = answer._replace(looked_for=frozenset(labels) if stated else in_file)


def _store(
    project: Project,
    entries: Sequence[Entry],
    judged: Sequence[Entry],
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
        for answer in _answers(project, entry, name, given, label_set)
    ]
    for first in range(0, len(answers), CHUNK):
        _store_news(project, answers[first : first + CHUNK], report)
    news, replaced = topics_store(project, judged, label_set)
    report.count(news, replaced)


def _answers(
    project: Project, entry: Entry, name: str, given: Given, label_set: Callable[[frozenset[str]], LabelSet]
) -> Iterator[Annotation]:
    """One for each of the text's sentences."""
    starts = [sentence.start for sentence in entry.sentences]
    marks: list[list[Span]] = [[] for _ in starts]
    for span in (span.shifted(entry.start) for span in given.spans):
        for number in range(max(0, bisect_right(starts, span.start) - 1), max(1, bisect_right(starts, span.end - 1))):
            marks[number].append(span)
    for sentence, spans in zip(entry.sentences, marks, strict=True):
        answer = Annotation(
            project=project,
            sentence=sentence,
            origin=Origin.WEAK if given.weak else Origin.IMPORTED,
            annotator="" if given.weak else name,
            independent=given.independent,
            prefilled=given.prefilled,
            seconds=given.seconds and given.seconds / len(starts),
            label_set=label_set(frozenset(given.looked_for or ())),
            spans=[list(span[:3]) for span in spans],
        )
        try:
            if any(span.start < sentence.start or span.end > sentence.start + len(sentence.content) for span in spans):
                raise ResultError("A mark runs over the end of a sentence.")
            apart(spans)
        except ResultError as error:
            answer.outcome, answer.problem, answer.raw, answer.spans = Outcome.SET_ASIDE, str(error), answer.spans, []
        yield answer


def _store_news(project: Project, answers: Sequence[tuple[Entry, Annotation]], report: ImportReport) -> None:
    """An annotator's answer replaces the one that an earlier import gave under the same name."""
    earlier = Annotation.objects.filter(sentence__in={answer.sentence_id for _, answer in answers}, current=True)
    columns = ("sentence_id", "origin", "annotator", "pk", "spans", "raw", "label_set_id")
    held = {row[:3]: row[3:] for row in earlier.filter(task=None, kind=Kind.ENTITY).order_by().values_list(*columns)}
    news: list[Annotation] = []
    replaced: list[int] = []
    for entry, answer in answers:
        before = held.get((answer.sentence_id, answer.origin, answer.annotator))
        if before is None or before[1:] != (answer.spans, answer.raw, answer.label_set_id):
            news.append(answer)
            replaced += before[:1] if before else ()
            if answer.problem:
                report.problems.append(f"{entry.source.line}: {answer.problem}")
    Annotation.objects.filter(pk__in=replaced).update(current=False)
    Annotation.objects.bulk_create(news, batch_size=2000)
    by_people = [answer.sentence for answer in news if answer.origin == Origin.IMPORTED]
    _ask_no_more(project, {sentence.pk for sentence in by_people if sentence.split == Split.TRAINING})
    cases_refresh(project, {sentence.pk for sentence in by_people})
    labels_changed(project, sum(answer.origin == Origin.IMPORTED or bool(answer.spans) for answer in news))
    report.count(news, len(replaced))


def _ask_no_more(project: Project, sentence_ids: set[int]) -> None:
    unopened(project).filter(sentence__in=sentence_ids).delete()
    done = {"purpose": Purpose.IMPORTED, "state": TaskState.DONE, "reason": "Imported", "chosen_by": "import"}
    tasks = [Task(project=project, sentence_id=pk, **done) for pk in sorted(sentence_ids)]
    Task.objects.bulk_create(tasks, ignore_conflicts=True, batch_size=2000)
