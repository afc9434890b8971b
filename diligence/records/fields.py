"""A record's fields, seen alike: each has a label and holds one value or a list of them."""

import re
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from annotation.errors import RefusedError
from annotation.models import Label, Project
from lexiscan.record import Amount, EndDate, Jurisdiction, Party, Record, Value
from lexiscan.values.names import party_name
from lexiscan.values.text import one_line
from models.text.spans import DEFAULT_LABELS

Item = Party | Value
Bare = dict[str, Any]
"""An item without its confidence and mentions."""

UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day"}
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class RecordField:
    name: str
    title: str
    label: str
    kind: type[Party] | type[Value] = Value
    many: bool = False
    example: str = ""

    def items(self, record: Record) -> list[Item]:
        held: Any = getattr(record, self.name) if self.name in STANDARD else record.fields.get(self.name, [])
        return list(held) if self.many else [held] if held else []

    def put(self, record: Record, items: list[Any]) -> None:
        if self.name in STANDARD:
            setattr(record, self.name, items if self.many else next(iter(items), None))
        else:
            record.fields[self.name] = items

    def key(self, value: Bare) -> str:
        """Equal for two spellings of one value."""
        if not self.many:
            return ""
        if self.kind is Party:
            name = party_name(value["name"])
            return " ".join([name.core, *name.form])
        if self.kind is Amount:
            return f"{Decimal(value['value']).normalize():f} {value['currency'] or ''}".strip()
        return one_line(value["value"]).casefold()

    def words(self, value: Bare) -> str:
        """As people read it, and as `typed_value` reads it back."""
        text = value["name"] if self.kind is Party else value["value"]
        if self.kind is Amount:
            return f"{value['currency'] or ''} {Decimal(text):,f}".strip()
        if self.label in ("EDATE", "TDATE"):
            year, month, *day = map(int, text.split("-"))
            return " ".join(map(str, [*day, MONTHS[month - 1], year]))
        if self.label == "TERM":
            parts = re.findall(r"(\d+)([YMWD])", text)
            return " ".join(f"{count} {UNITS[unit]}{'s' * (count != '1')}" for count, unit in parts)
        return text


STANDARD = {
    field.name: field
    for field in (
        RecordField("parties", "Parties", "PARTY", Party, many=True, example="Harrow & Finchley LLC"),
        RecordField("effective_date", "Effective date", "EDATE", example="4 September 2021"),
        RecordField("term", "Term", "TERM", example="2 years"),
        RecordField("termination_date", "End date", "TDATE", EndDate, example="4 September 2023"),
        RecordField("jurisdiction", "Jurisdiction", "JUR", Jurisdiction, example="England and Wales"),
        RecordField("total_value", "Total value", "MONEY", Amount, example="EUR 25,000"),
        RecordField("amounts", "Amounts", "MONEY", Amount, many=True, example="EUR 25,000"),
    )
}


def bare(item: Item) -> Bare:
    return {name: part for name, part in asdict(item).items() if name not in ("confidence", "mentions")}


def field_named(name: str) -> RecordField:
    return STANDARD.get(name) or RecordField(name, Label(name=name).title, name, many=True)


def fields_of(project: Project) -> list[RecordField]:
    own = [name for name in project.label_names() if name not in DEFAULT_LABELS]
    return [*STANDARD.values(), *map(field_named, own)]


def project_field(project: Project, name: str) -> RecordField:
    fields = {field.name: field for field in fields_of(project)}
    if name not in fields:
        raise RefusedError(f"A record has no field {name}. It has: {', '.join(fields)}.")
    return fields[name]
