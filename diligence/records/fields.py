"""A record's fields, seen alike: each has a type and a label, and holds one value or a list of them."""

import re
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from annotation.errors import RefusedError
from annotation.models import Label, Project
from lexiscan.fields.schema import YES_OR_NO
from lexiscan.record import Amount, EndDate, Fee, Jurisdiction, Party, Record, Value, YesNo
from lexiscan.rules.purposes import PURPOSES
from lexiscan.rules.titles import CONTRACT_TYPES
from lexiscan.values.durations import duration_in_words
from lexiscan.values.language import language_name
from lexiscan.values.names import party_name
from lexiscan.values.text import one_line

Item = Party | Value | YesNo | Fee
Bare = dict[str, Any]
"""An item without its confidence and mentions."""

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
AMOUNT_PURPOSES = tuple(sorted((*PURPOSES, "total", "superseded")))
PERIODS = {"PT1H": "hour", "P1D": "day", "P1W": "week", "P2W": "fortnight", "P1M": "month", "P3M": "quarter"}
PERIODS |= {"P6M": "half-year", "P1Y": "year"}
EXAMPLES = {
    "name": "Harrow & Finchley LLC",
    "date": "4 September 2021",
    "duration": "2 years",
    "money": "EUR 25,000",
    "number": "1,250",
    "percent": "7.5%",
    "place": "England and Wales",
    "language": "French",
}
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
ISO_DURATION = re.compile(r"P(?:\d+[YMWD])+")
DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")
DEPOSIT = " deposit"
"""Ends the key of a deposit, which is often the same sum as the rent."""


@dataclass(frozen=True)
class RecordField:
    name: str
    title: str
    label: str
    type: str = "text"
    """An own field's type, or place, language or yes_or_no."""
    kind: Any = Value
    """The class of its items."""
    many: bool = False
    choices: tuple[str, ...] = ()
    definition: str = ""

    @property
    def is_own(self) -> bool:
        return self.name not in STANDARD

    @property
    def example(self) -> str:
        return EXAMPLES.get(self.type, "")

    def items(self, record: Record) -> list[Item]:
        held: Any = record.fields.get(self.name) if self.is_own else getattr(record, self.name)
        return list(held) if isinstance(held, list) else [held] if held else []

    def put(self, record: Record, items: list[Any]) -> None:
        if self.is_own:
            record.fields[self.name] = items
        else:
            setattr(record, self.name, items if self.many else next(iter(items), None))

    def item(self, value: Bare, mentions: list[int]) -> Item:
        """The item for a value that a reviewer has verified."""
        if self.kind is Fee:
            return Fee(**value, mentions=mentions)
        kind = Amount if "currency" in value else self.kind
        return kind(**value, confidence=1.0, mentions=mentions)

    def key(self, value: Bare) -> str:
        """What tells a list's values apart. It is equal for two spellings of one, and empty if there is no list."""
        if not self.many:
            return ""
        if self.kind is Party:
            name = party_name(value["name"])
            return " ".join([name.core, *name.form])
        if "currency" not in value:
            return one_line(value["value"]).casefold()
        if self.kind is Fee:
            return f"{value['item']}|{value['heading']}|{amount_key(value)}"
        return amount_key(value) + DEPOSIT * (value.get("purpose") == "deposit")

    def words(self, value: Bare) -> str:
        """The value as people read it, and as `typed_value` reads it back.

        One that was stored before its field was given another type is left as it is.
        """
        text = value["name"] if self.kind is Party else value["value"]
        match self.type:
            case "yes_or_no":
                return "Yes" if text else "No"
            case "language":
                return language_name(text)
            case "date" if ISO_DATE.fullmatch(text):
                year, month, *day = map(int, text.split("-"))
                return " ".join(map(str, [*day, *MONTHS[month - 1 : month], year]))
            case "duration" if ISO_DURATION.fullmatch(text):
                return duration_in_words(text)
            case "money" | "number" | "percent" if DECIMAL.fullmatch(text):
                return f"{value.get('currency') or ''} {Decimal(text):,f}".strip() + "%" * (self.type == "percent")
        return text

    def note(self, value: Bare) -> str:
        """What is shown beside the value."""
        if value.get("derived"):
            return "worked out from the term"
        if value.get("from_venue"):
            return "from the venue, as no law is named"
        role = value.get("role")
        aliases = [f"“{alias}”" for alias in value.get("aliases", ()) if alias.casefold() != role]
        per = value.get("per") and f"per {PERIODS.get(value['per'], value['per'])}"
        parts = [role, *aliases, value.get("item"), value.get("heading"), value.get("purpose"), per]
        return ", ".join(filter(None, parts))


STANDARD = {
    field.name: field
    for field in (
        RecordField("parties", "Parties", "PARTY", "name", Party, many=True),
        RecordField("effective_date", "Effective date", "EDATE", "date"),
        RecordField("term", "Term", "TERM", "duration"),
        RecordField("termination_date", "End date", "TDATE", "date", EndDate),
        RecordField("auto_renews", "Renews itself", "record.auto_renews", "yes_or_no", YesNo, choices=YES_OR_NO),
        RecordField("renewal_term", "Renewal term", "record.renewal_term", "duration"),
        RecordField("renewal_notice", "Notice to stop renewal", "record.renewal_notice", "duration"),
        RecordField("jurisdiction", "Jurisdiction", "JUR", "place", Jurisdiction),
        RecordField("venue", "Venue", "record.venue", "place", Jurisdiction),
        RecordField("title", "Title", "record.title"),
        RecordField("contract_type", "Type", "record.title", "choice", choices=(*sorted(CONTRACT_TYPES), "other")),
        RecordField("language", "Language", "record.language", "language"),
        RecordField("total_value", "Total value", "MONEY", "money", Amount),
        RecordField("amounts", "Amounts", "MONEY", "money", Amount, many=True),
        RecordField("fees", "Fee schedule", "MONEY", "money", Fee, many=True),
    )
}


def amount_key(amount: Bare) -> str:
    """A key that is equal for the same sum in the same currency."""
    return f"{Decimal(amount['value']).normalize():f} {amount['currency'] or ''}".strip()


def bare(item: Item) -> Bare:
    """The item's value without its confidence and mentions."""
    return {name: part for name, part in asdict(item).items() if name not in ("confidence", "mentions")}


def field_named(name: str) -> RecordField:
    """The field of this name, as far as that can be told without the project: an own one is a list of texts."""
    return STANDARD.get(name) or RecordField(name, Label(name=name).title, name, many=True)


def own_fields(project: Project) -> list[RecordField]:
    """The fields that the project has defined."""
    return [
        RecordField(
            label.name,
            label.title,
            label.name,
            label.type,
            many=not label.single,
            choices=label.field.answers if label.type == "choice" else (),
            definition=label.definition,
        )
        for label in project.entity_labels()
        if label.is_own
    ]


def fields_of(project: Project) -> list[RecordField]:
    """Every field of the project's records. Its own come before the money, whose lists are long."""
    return sorted([*STANDARD.values(), *own_fields(project)], key=lambda field: field.label == "MONEY")


def project_field(project: Project, name: str) -> RecordField:
    """The project's field of this name. Any other name is refused."""
    fields = {field.name: field for field in fields_of(project)}
    if name not in fields:
        raise RefusedError(f"A record has no field {name}. It has: {', '.join(fields)}.")
    return fields[name]
