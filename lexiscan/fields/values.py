"""A field's values: reading what someone typed, and telling whether two are the same."""

import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lexiscan.fields.schema import Field
from lexiscan.rules.people import without_honorifics
from lexiscan.values.dates import DateOrder, parse_date
from lexiscan.values.durations import find_durations, parse_duration
from lexiscan.values.money import amount_text, find_amounts, parse_amount
from lexiscan.values.names import party_name, same_party
from lexiscan.values.numbers import FIGURE, NUMBER_IN_WORDS, number_from_figure, number_from_words
from lexiscan.values.places import parse_place
from lexiscan.values.text import fold, one_line, squeeze

_NUMBER = re.compile(rf"(?<![\w.,/])(?:(?P<figure>{FIGURE})|(?P<words>{NUMBER_IN_WORDS}))")
_PERCENT_AFTER = re.compile(r"\)? ?(?:%|per ?cent(?:um)?\b)")
_MINUS = re.compile(r"(?<![\w%])-$")
_EXTENSIONS = re.compile(r"(?<=\d)(?: ?\+ ?\d+)+")
_YES_OR_NO = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
_LONGEST_TEXT = 2000
_ADVICE = {
    "text": "has no letter or digit.",
    "name": "is not a name.",
    "place": "is not a place.",
    "date": "is not a date. Write it as in 31 January 2024.",
    "duration": "is not a length of time. Give it a unit, as in “24 months”.",
    "money": "is not an amount. Write it as in “USD 1,250.00”.",
    "number": "is not a number. Write it as in 1,250.5.",
    "percent": "is not a percentage. Write it as in 7.5%.",
}


class FieldValue(NamedTuple):
    """A value as a record gives it: ISO 8601 for dates and durations, an exact decimal for numbers."""

    value: str
    currency: str | None = None


class WrittenNumber(NamedTuple):
    start: int
    end: int
    value: Decimal
    percent: bool


def normalise(field: Field, text: str, date_order: DateOrder | None = None) -> FieldValue:
    """Read one value of a field. The ValueError for anything else has a message for the person who typed it."""
    text = one_line(text)
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"A value can have at most {_LONGEST_TEXT:,} characters.")
    match field.type:
        case "date" if written := parse_date(text):
            if written.ambiguous and date_order is None:
                readings = " or ".join(reading.isoformat() for reading in written.readings)
                raise ValueError(f"“{text}” may be {readings}. Write the month's name, or set the date order.")
            return FieldValue(written.read(date_order).isoformat())
        case "duration" if duration := parse_duration(_EXTENSIONS.sub("", text)):
            return FieldValue(duration.isoformat())
        case "money" if amount := parse_amount(text):
            return FieldValue(amount_text(amount.value, amount.currency), amount.currency)
        case "number" | "percent" if len({number.value for number in find_numbers(fold(text))}) == 1:
            return FieldValue(number_text(find_numbers(fold(text))[0].value))
        case "name" | "place" if any(map(str.isalpha, text)):
            return FieldValue(text.strip(" ,;:"))
        case "text" if squeeze(text):
            return FieldValue(text)
        case "choice":
            for answer in field.answers:
                if squeeze(answer) in (squeeze(text), _YES_OR_NO.get(squeeze(text))):
                    return FieldValue(answer)
            raise ValueError(f"“{text}” is not one of the choices: {', '.join(field.answers)}.")
    raise ValueError(f"“{text}” {_ADVICE[field.type]}")


def find_numbers(folded: str) -> list[WrittenNumber]:
    """Numbers in figures or words. A percentage's span takes in its sign."""
    found = []
    for match in _NUMBER.finditer(folded):
        value = number_from_figure(match["figure"]) if match["figure"] else number_from_words(match["words"])
        minus = bool(match["figure"] and _MINUS.search(folded, max(0, match.start() - 1), match.start()))
        percent = _PERCENT_AFTER.match(folded, match.end())
        found.append(
            WrittenNumber(match.start() - minus, (percent or match).end(), -value if minus else value, bool(percent))
        )
    return found


def number_text(number: Decimal) -> str:
    return f"{number.normalize():f}"


def value_key(field: Field, value: FieldValue) -> str:
    """A key that two spellings of one value share, such as "1 year" and "12 months"."""
    text = value.value
    match field.type:
        case "duration" if duration := parse_duration(text):
            return str(duration.length)
        case "money":
            return f"{number_text(Decimal(text))} {value.currency or ''}".strip()
        case "name":
            name = party_name(text)
            return " ".join([name.core, *name.form])
        case "place" if place := parse_place(text):
            return place.code.replace("GB-EAW", "GB-ENG")
        case "date" | "number" | "percent":
            return text
    return _text_key(text)


def same_value(field: Field, one: FieldValue, other: FieldValue) -> bool:
    """Whether a register's or a reviewer's value is this one. Registers often leave out a currency or a legal form."""
    if field.type == "name":
        return same_party(*(party_name(without_honorifics(name.value)) for name in (one, other)))
    if field.type == "money":
        currencies = {one.currency, other.currency} - {None, "USD"}  # A bare "$" is read as USD.
        return Decimal(one.value) == Decimal(other.value) and len(currencies) < 2
    return value_key(field, one) == value_key(field, other)


def days_between(first: str, last: str) -> int:
    """From one ISO date to another. A month stands for its first day."""
    return (date.fromisoformat(f"{last}-01"[:10]) - date.fromisoformat(f"{first}-01"[:10])).days


def within_a_day(one: str, other: str) -> bool:
    """Whether two ISO dates end a term alike. Contracts and registers differ on whether the last day counts."""
    return len(one) == len(other) == 10 and abs(days_between(one, other)) <= 1


def same_text(field: Field, one: str, other: str) -> bool:
    """`same_value` for two texts, which may not be of the field's type."""
    try:
        return same_value(field, normalise(field, one), normalise(field, other))
    except ValueError:
        return one == other


def _text_key(text: str) -> str:
    """Free text that is no more than a date, a duration or an amount is the same in any spelling."""
    folded = fold(text)
    if len(text) < 60:
        if (day := parse_date(text)) and day.end - day.start == len(text):
            return day.readings[0].isoformat()
        if (spans := find_durations(folded)) and spans[0].end - spans[0].start == len(text):
            return str(spans[0].value.length)
        if (amounts := find_amounts(text, folded)) and amounts[0].end - amounts[0].start == len(text):
            return number_text(amounts[0].value)
    return squeeze(text)
