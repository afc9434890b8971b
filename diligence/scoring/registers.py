"""Scores the records of a project's contracts against a register of their known values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.exchange.known_values import rows_match
from annotation.labelling.labels import label_name
from annotation.models import Kind, Project, Split
from diligence.records.services import ExtractionSettings, record_extract
from diligence.scoring.scorecard import Scorecard, unmatched
from lexiscan.fields.schema import COLUMN_FIELDS, DEFAULT_FIELDS, RECORD_KEYS, Field
from lexiscan.fields.values import FieldValue, normalise, same_value, within_a_day
from lexiscan.known_values import KnownValues, RegisterError, read_register
from lexiscan.record import Amount, Party, Record, Value, YesNo
from lexiscan.values.text import squeeze

COLUMNS = (
    Field("title", "text", single=True),
    Field("contract_type", "text", single=True),
    Field("auto_renews", "choice", single=True, choices=("Yes", "No")),
    Field("renewal_term", "duration", single=True),
    Field("renewal_notice", "duration", single=True),
    Field("venue", "place", single=True),
    Field("total_value", "money", single=True),
)
"""The keys of a record that no label marks."""


@dataclass(frozen=True)
class GoldRegister:
    project: Project
    rows: dict[int, KnownValues]
    """By the contract's id."""
    fields: dict[str, Field]
    problems: list[str]
    kind = "register"

    @classmethod
    def read(cls, project: Project, path: Path) -> "GoldRegister":
        own = [label.field for label in project.entity_labels() if label.name not in DEFAULT_FIELDS]
        try:
            register = read_register(
                path, date_order=project.chosen_date_order, fields=[*COLUMN_FIELDS.values(), *COLUMNS, *own]
            )
        except RegisterError as error:
            raise RefusedError(str(error)) from error
        problems = list(register.problems)
        rows = rows_match(project, register, problems)
        if not rows:
            advice = " ".join(["Add the contracts first.", *problems[:3]])
            raise RefusedError(f"No row names a contract that {project.slug} has read. {advice}")
        known = DEFAULT_FIELDS | COLUMN_FIELDS | {field.name: field for field in (*COLUMNS, *own)}
        headings = {heading for row in rows.values() for heading in row.values}
        fields = {name: field for name in headings if (field := known.get(name) or known.get(label_name(name)))}
        problems += [f"The column {name} is no field of a record." for name in sorted(headings - fields.keys())]
        if not fields:
            raise RefusedError(" ".join(["The register gives no value to score.", *problems[:3]]))
        return cls(project, rows, fields, problems)

    def learnt_from(self) -> int:
        """How many of its contracts have labels or known values that the project's models learn from."""
        answers = self.project.annotations.filter(kind=Kind.ENTITY, current=True, sentence__split=Split.TRAINING)
        labelled = answers.values_list("sentence__text__document", flat=True).order_by().distinct()
        known = self.project.documents.filter(known_values__isnull=False).values_list("pk", flat=True)
        return len(self.rows.keys() & {*labelled, *known})

    def score(self, extraction: ExtractionSettings, report: Callable[[float], None]) -> Scorecard:
        """Score what the model finds by itself, without reviewers' corrections."""
        card = Scorecard()
        for done, (pk, row) in enumerate(self.rows.items()):
            report(done / len(self.rows))
            if document := self.project.documents.select_related("text").filter(pk=pk).first():
                record = record_extract(document, document_restore(document), extraction)
                card.begin(document.name)
                for heading in row.values.keys() & self.fields.keys():
                    field_score(card, self.fields[heading], row.values[heading], record)
        card.errors.sort(key=lambda error: (error["label"], error["place"]))
        return card


def field_score(card: Scorecard, field: Field, known: list[str], record: Record) -> None:
    """Count one field of one record. An empty list of known values means that the contract has none."""
    expected = [normalise(field, text) if field.type == "money" else FieldValue(text) for text in known]
    found = [_field_value(item) for item in _items(record, field, several=len(known) > 1)]
    missed, wrong = unmatched(expected, found, partial(_same, field))
    words = [[" ".join(filter(None, reversed(value))) for value in values] for values in (missed, wrong)]
    card.add(_key(field), expected=len(expected), missed=words[0], wrong=words[1])


def _key(field: Field) -> str:
    return "amounts" if field.name == "MONEY" else RECORD_KEYS.get(field.name, field.name)


def _items(record: Record, field: Field, *, several: bool) -> list[Party | Value | YesNo]:
    found: Any
    if field.name == "MONEY":  # a register's one amount is what the contract is worth
        found = record.amounts if several else record.total_value
    elif field.name in RECORD_KEYS or field in COLUMNS:
        found = getattr(record, _key(field))
    else:
        found = record.fields.get(field.name)
    return [*found] if isinstance(found, list) else [found] if found else []


def _field_value(item: Party | Value | YesNo) -> FieldValue:
    if isinstance(item, Party):
        return FieldValue(item.name)
    if isinstance(item, YesNo):
        return FieldValue("Yes" if item.value else "No")
    return FieldValue(item.value, item.currency if isinstance(item, Amount) else None)


def _same(field: Field, one: FieldValue, other: FieldValue) -> bool:
    if field.name in ("PARTY", "title", "record.title"):
        return squeeze(one.value) == squeeze(other.value)
    return (field.name == "TDATE" and within_a_day(one.value, other.value)) or same_value(field, one, other)
