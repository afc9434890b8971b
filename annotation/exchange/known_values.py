"""Turns a contract register into weak labels. They are kept apart from people's, which always win."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.labelling.answers import labels_changed
from annotation.labelling.labels import label_name, label_set_of
from annotation.models import Annotation, Document, DocumentState, Origin, Project, Sentence
from lexiscan.known_values import KnownValues, RegisterError, project_values, read_register
from models.text.spans import DEFAULT_LABELS


@dataclass
class RegisterReport:
    documents: int = 0
    spans: int = 0
    changed_sentences: int = 0
    problems: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Marked {self.spans} mentions in {self.documents} contracts; {self.changed_sentences} sentences changed. "
            f"{len(self.problems)} things could not be placed."
        )


def register_import(project: Project, path: Path) -> RegisterReport:
    """Importing a contract's values again replaces its weak labels, and adds nothing where they are the same."""
    try:
        rows = read_register(path, date_order=project.chosen_date_order)
    except RegisterError as error:
        raise RefusedError(str(error)) from error
    report, labels = RegisterReport(), project.label_names()
    matched = _match(project, rows, report)
    if not matched:
        raise RefusedError(f"No row names a contract that {project.slug} has read. " + " ".join(report.problems[:3]))
    ignored = {heading for row in rows for heading in row.values if label_name(heading) not in labels}
    report.problems += [f"The column {heading} is not one of the project's labels." for heading in sorted(ignored)]
    for document_id, known in matched.items():
        values = {label_name(heading): given for heading, given in known.values.items() if heading not in ignored}
        document = Document.objects.select_related("text").get(pk=document_id)
        _project_onto(project, document, replace(known, values=values), report)
    return report


def _match(project: Project, rows: list[KnownValues], report: RegisterReport) -> dict[int, KnownValues]:
    """A row may name its contract by any tail of its path, with or without the ending, in any letter case."""
    named: dict[str, set[int]] = defaultdict(set)
    for pk, name in project.documents.filter(state=DocumentState.READ).values_list("pk", "name"):
        parts = name.casefold().split("/")
        for tail in ("/".join(parts[first:]) for first in range(len(parts))):
            named[tail].add(pk)
            named[tail.removesuffix(PurePosixPath(tail).suffix)].add(pk)
    matched: dict[int, KnownValues] = {}
    for row in rows:
        parts = row.document.casefold().replace("\\", "/").split("/")
        found = next(filter(None, (named.get("/".join(parts[first:])) for first in range(len(parts)))), set())
        if len(found) != 1:
            why = "several contracts have that name; add its folder" if found else "no contract of that name was read"
            report.problems.append(f"Line {row.line}, {row.document}: {why}.")
            continue
        (pk,) = found
        earlier = matched.get(pk, replace(row, values={}))
        both = {label: [*earlier.values.get(label, []), *given] for label, given in row.values.items()}
        matched[pk] = replace(earlier, values=earlier.values | both)
    return matched


def _project_onto(project: Project, document: Document, known: KnownValues, report: RegisterReport) -> None:
    read = document_restore(document)
    projection = project_values(read, known, date_order=project.chosen_date_order)
    labels = set(project.label_names())
    spans = [span for span in projection.spans if span.label in labels]
    report.documents += 1
    report.spans += len(spans)
    report.problems += [
        f"Line {known.line}, {known.document}: {label} “{value}” is not in the text."
        for label, value in projection.unplaced
    ]
    marks: list[list[list[int | str]]] = [[] for _ in read.sentences]
    for span in sorted(spans):
        marks[bisect_right(read.sentences, span.start, key=lambda sentence: sentence[0]) - 1].append(list(span[:3]))
    with transaction.atomic():
        project_lock(project)
        label_set = label_set_of(project, (labels & {*DEFAULT_LABELS, *known.values}) - projection.unknown)
        earlier = Annotation.objects.filter(sentence__text=document.text_id, origin=Origin.WEAK, current=True)
        held = {row[0]: row[1:] for row in earlier.values_list("sentence_id", "label_set_id", "spans", "pk")}
        ids = Sentence.objects.filter(text=document.text_id).order_by("index").values_list("pk", flat=True)
        news = [
            Annotation(project=project, sentence_id=pk, origin=Origin.WEAK, label_set=label_set, spans=marked)
            for pk, marked in zip(ids, marks, strict=True)
            if held.get(pk, ())[:2] != (label_set.pk, marked)
        ]
        replaced = (Annotation(pk=held[new.sentence_id][2], current=False) for new in news if new.sentence_id in held)
        Annotation.objects.bulk_update(replaced, ["current"], batch_size=500)
        Annotation.objects.bulk_create(news, batch_size=2000)
        labels_changed(project, sum(bool(new.spans) for new in news))
    report.changed_sentences += len(news)
