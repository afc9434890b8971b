"""Imports a contract register: as known values for the field rankers, and as weak labels for the tagger.

Both are kept apart from what people said, which always wins.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.documents.metadata import metadata_column, metadata_in_row, metadata_set
from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.labelling.answers import labels_changed
from annotation.labelling.known_values import MOST_CONTRACTS, gold_values
from annotation.labelling.labels import label_set_of
from annotation.models import Annotation, Document, DocumentState, KnownValue, Origin, Project, Sentence, ValueSource
from annotation.projects.services import label_add
from lexiscan.extraction import Extractor
from lexiscan.fields.model import FieldModel
from lexiscan.fields.schema import COLUMN_FIELDS, Field
from lexiscan.fields.teaching import FieldExample, teach_field
from lexiscan.fields.values import normalise
from lexiscan.known_values import KnownValues, RegisterError, project_values, read_register
from lexiscan.values.text import squeeze
from models.text.spans import DEFAULT_LABELS, Span, by_sentence


@dataclass
class RegisterReport:
    documents: int = 0
    spans: int = 0
    changed_sentences: int = 0
    described: int = 0
    """Contracts whose deal, folder or tags changed."""
    problems: list[str] = dataclasses.field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Marked {self.spans} mentions in {self.documents} contracts; {self.changed_sentences} sentences changed. "
            + f"The deal, folder or tags of {self.described} changed. " * bool(self.described)
            + f"{len(self.problems)} things could not be placed."
        )


def register_import(project: Project, path: Path) -> RegisterReport:
    """Store a register's values and mark them. Earlier values are replaced only where new ones are given."""
    fields = {label.name: label.field for label in project.entity_labels()} | COLUMN_FIELDS
    try:
        rows = read_register(path, date_order=project.chosen_date_order, fields=fields.values())
    except RegisterError as error:
        raise RefusedError(str(error)) from error
    report = RegisterReport(problems=list(rows.problems))
    matched = rows_match(project, rows, report.problems)
    if not matched:
        raise RefusedError(f"No row names a contract that {project.slug} has read. " + " ".join(report.problems[:3]))
    ignored = {heading for row in rows for heading in row.values if heading not in fields}
    described = {heading for heading in ignored if metadata_column(heading)}
    for pk, known in matched.items() if described else ():
        try:
            metadata = metadata_in_row({key: values for key, values in known.values.items() if key in described})
            report.described += metadata_set(project.documents.filter(pk=pk), metadata)
        except RefusedError as error:
            report.problems.append(f"{known.place}, {known.document}: {error}")
    report.problems += [
        f"The column {heading} is not one of the project's labels. Add it as one, and import again."
        for heading in sorted(ignored - described)
    ]
    given = {heading for known in matched.values() for heading in known.values} - ignored
    own_names = sorted(given - {*DEFAULT_LABELS, *COLUMN_FIELDS})
    own = [_with_choices(project, fields[name], matched.values()) for name in own_names]
    rankers = _rankers(project, own, matched)
    for pk, known in matched.items():
        values = {label: values for label, values in known.values.items() if label in given}
        columns = {label: values.pop(label) for label in COLUMN_FIELDS if label in values}
        if values:
            _import_row(project, _document(pk), replace(known, values=values), rankers, report)
        if columns:
            _columns_store(project, _document(pk), columns)
            report.documents += not values
    return report


def _document(pk: int) -> Document:
    return Document.objects.select_related("text").get(pk=pk)


def _with_choices(project: Project, field: Field, rows: Iterable[KnownValues]) -> Field:
    """A choice field that was given no choices takes the register's, unless those are yes and no."""
    if field.type != "choice" or field.choices:
        return field
    answers = {squeeze(answer): answer for row in rows for answer in row.values.get(field.name, ())}
    with suppress(ValueError):
        for answer in answers.values():
            normalise(field, answer)
        return field
    return label_add(project, name=field.name, choices=list(answers.values())).field


def _rankers(project: Project, fields: list[Field], matched: dict[int, KnownValues]) -> FieldModel:
    """A row says which value is right, not where. The whole register shows which mentions play the role."""
    examples: dict[Field, list[FieldExample]] = {field: [] for field in fields if field.type != "choice"}
    patterns = Extractor(date_order=project.chosen_date_order, use_tagger=False)
    for pk, known in islice(matched.items(), MOST_CONTRACTS if examples else 0):
        document = _document(pk)
        contract = patterns.propose(document_restore(document))
        for field, taught in examples.items():
            if field.name in known.values and (gold := gold_values(field, KnownValue(right=known.values[field.name]))):
                taught.append(FieldExample(contract, gold, str(pk)))
    return FieldModel(teach_field(field, examples.get(field, [])).ranker for field in fields)


def rows_match(project: Project, rows: list[KnownValues], problems: list[str]) -> dict[int, KnownValues]:
    """Find each row's contract, by any tail of its path, with or without the ending, in any letter case."""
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
            problems.append(f"{row.place}, {row.document}: {why}.")
            continue
        (pk,) = found
        earlier = matched.get(pk, replace(row, values={}))
        both = {label: [*earlier.values.get(label, []), *given] for label, given in row.values.items()}
        matched[pk] = replace(earlier, values=earlier.values | both)
    return matched


def _import_row(
    project: Project, document: Document, known: KnownValues, rankers: FieldModel, report: RegisterReport
) -> None:
    read = document_restore(document)
    projection = project_values(read, known, date_order=project.chosen_date_order, fields=rankers)
    labels = set(project.label_names())
    spans = [span for span in projection.spans if span.label in labels]
    report.documents += 1
    report.spans += len(spans)
    report.problems += [
        f"{known.place}, {known.document}: {label} “{value}” is not in the text."
        for label, value in projection.unplaced
    ]
    settled = (labels & {*DEFAULT_LABELS, *known.values}) - projection.unknown
    starts = [start for start, _ in read.sentences]
    marks, covered = by_sentence(starts, spans), by_sentence(starts, projection.covered)
    with transaction.atomic():
        project_lock(project)
        for label, values in projection.values.items():
            # A register may name only the counterparty.
            _value_store(document, label, values, complete=label != "PARTY" or label in settled)
        report.changed_sentences += _marks_store(project, document, {*known.values, *settled}, settled, marks, covered)


@transaction.atomic
def _columns_store(project: Project, document: Document, columns: dict[str, list[str]]) -> None:
    """No label marks a title, a venue or a renewal, so these teach only their rankers."""
    project_lock(project)
    for label, values in columns.items():
        _value_store(document, label, values, complete=True)


def _value_store(document: Document, label: str, values: list[str], *, complete: bool) -> None:
    stored = document.known_values.filter(label=label, source=ValueSource.REGISTER).first() or KnownValue(
        document=document, label=label
    )
    if not stored.pk or (stored.right, stored.complete) != (values, complete):
        stored.right, stored.complete = values, complete
        stored.save()


def _marks_store(
    project: Project,
    document: Document,
    given: set[str],
    settled: set[str],
    marks: list[list[Span]],
    covered: list[list[Span]],
) -> int:
    """Replace the weak marks of the labels `given`, keep those of other labels, and count the sentences that change."""
    earlier = Annotation.objects.filter(sentence__text=document.text_id, origin=Origin.WEAK, current=True)
    held = {row[0]: row[1:] for row in earlier.values_list("sentence_id", "pk", "label_set_id", "spans")}
    looked_for: dict[int | None, list[str]] = dict(project.label_sets.values_list("pk", "names"))
    label_set_id = cache(lambda names: label_set_of(project, names).pk)
    ids = Sentence.objects.filter(text=document.text_id).order_by("index").values_list("pk", flat=True)
    news = []
    for pk, marked, lost in zip(ids, marks, covered, strict=True):
        _, old_set, old_spans = held.get(pk, (None, None, []))
        others = [Span(*span) for span in old_spans if span[2] not in given]
        kept = [span for span in others if not any(map(span.overlaps, marked))]
        # A label that lost a mention to another is unknown in this sentence, not absent.
        hidden = {span.label for span in (*lost, *others) if span not in kept}
        names = frozenset((set(looked_for.get(old_set, ())) - given | settled) - hidden)
        spans = [list(span[:3]) for span in sorted(marked + kept)]
        if (old_set, old_spans) != (label_set_id(names), spans):
            news.append(
                Annotation(
                    project=project, sentence_id=pk, origin=Origin.WEAK, label_set_id=label_set_id(names), spans=spans
                )
            )
    replaced = (Annotation(pk=held[new.sentence_id][0], current=False) for new in news if new.sentence_id in held)
    Annotation.objects.bulk_update(replaced, ["current"], batch_size=500)
    Annotation.objects.bulk_create(news, batch_size=2000)
    labels_changed(project, sum(bool(new.spans) for new in news))
    return len(news)
