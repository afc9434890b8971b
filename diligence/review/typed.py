"""Reads a value as a reviewer types it. What could mean two things is refused, with both meanings."""

import re
import unicodedata

from annotation.errors import RefusedError
from diligence.records.fields import Bare, RecordField
from lexiscan.values import currencies
from lexiscan.values.dates import DateOrder, parse_date
from lexiscan.values.durations import find_durations, parse_duration
from lexiscan.values.money import amount_text, parse_amount
from lexiscan.values.places import find_places, parse_place
from lexiscan.values.text import fold, one_line

LONGEST = 500
FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|on|the|this|only)\b|/-|[ .,()]"
)
DOT_THEN_THREE = re.compile(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d.,])")
THREE_LETTERS = re.compile(r"(?<![a-z])[a-z]{3}(?![a-z])", re.IGNORECASE)


def typed_value(
    field: RecordField, typed: str, *, date_order: DateOrder | None = None, before: Bare | None = None
) -> Bare:
    """`before` is the value that is being corrected, which lends its currency or its defined terms."""
    text = one_line("".join(char for char in typed if unicodedata.category(char) not in ("Cf", "Cs") and char != "\0"))
    if not any(map(str.isalnum, text)):
        raise RefusedError(f"Type a value{_such_as(field)}.")
    if len(text) > LONGEST:
        raise RefusedError(f"A value may have {LONGEST} characters at most.")
    plain = unicodedata.normalize("NFKC", text)
    match field.label:
        case "PARTY":
            return {"name": text, "aliases": (before or {}).get("aliases", [])}
        case "EDATE":
            return {"value": _date(field, plain, date_order)}
        case "TDATE":
            return {"value": _date(field, plain, date_order), "derived": False}
        case "TERM":
            return {"value": _term(field, plain)}
        case "MONEY":
            return _amount(field, plain, (before or {}).get("currency"))
        case "JUR":
            return _jurisdiction(plain)
    return {"value": text}


def _such_as(field: RecordField) -> str:
    return f", such as {field.example}" if field.example else ""


def _is_all_of(text: str, start: int, end: int) -> bool:
    """The parsers take the first value that they find. The rest of what was typed must not be lost unseen."""
    return not FILLER.sub("", fold(f"{text[:start]} {text[end:]}"))


def _date(field: RecordField, text: str, order: DateOrder | None) -> str:
    written = parse_date(text)
    if written is None or not _is_all_of(text, written.start, written.end):
        raise RefusedError(f"“{text}” is not a date in the calendar. Type one with its year{_such_as(field)}.")
    if written.ambiguous and order is None:
        readings = " or ".join(field.words({"value": day.isoformat()}) for day in written.readings)
        raise RefusedError(f"{text} may be {readings}. Type the month's name.")
    return written.read(order).isoformat()


def _term(field: RecordField, text: str) -> str:
    duration = parse_duration(text)
    if duration is None or not all(_is_all_of(text, *found[:2]) for found in find_durations(fold(text))):
        raise RefusedError(f"“{text}” is not a length of time{_such_as(field)}. If there is no fixed term, remove it.")
    return duration.isoformat()


def _amount(field: RecordField, text: str, currency_before: str | None) -> Bare:
    coded = THREE_LETTERS.sub(lambda word: word[0].upper() if word[0].upper() in currencies.CODES else word[0], text)
    amount = parse_amount(coded)
    if amount is None or not _is_all_of(text, amount.start, amount.end):
        raise RefusedError(f"“{text}” is not one amount{_such_as(field)}.")
    currency = amount.currency
    if currency is None or (amount.plain_dollars and currency_before in currencies.DOLLAR_CODES):
        currency = currency_before
    if (figure := DOT_THEN_THREE.search(text)) and amount.scale == 1 and currencies.decimal_places(currency) != 3:
        whole, rest = figure.groups()
        raise RefusedError(
            f"The dot in {figure[0]} may group thousands or be a decimal point. Type {whole}{rest} or {figure[0]}0."
        )
    return {"value": amount_text(amount.value, currency), "currency": currency}


def _jurisdiction(text: str) -> Bare:
    """A place that is not known, or several, are kept as they were typed."""
    place = parse_place(text)
    named = [written.place for written in find_places(text, fold(text), 0, len(text))]
    if place is None or not all(other == place or other.contains(place) for other in named):
        return {"value": text, "code": None}
    return {"value": place.name, "code": place.code}
