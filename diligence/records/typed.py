"""Reads a value as a reviewer types it. What could mean two things is refused, with both meanings."""

import re
import unicodedata
from typing import cast

from annotation.errors import RefusedError
from diligence.records.fields import AMOUNT_PURPOSES, PERIODS, Bare, RecordField
from lexiscan.fields.schema import Field, FieldType
from lexiscan.fields.values import normalise
from lexiscan.record import EndDate
from lexiscan.values import currencies
from lexiscan.values.dates import DateOrder, parse_date
from lexiscan.values.durations import find_durations, parse_duration
from lexiscan.values.money import amount_text, parse_amount
from lexiscan.values.places import Place, find_places, parse_place, postal_place
from lexiscan.values.text import fold, one_line

LONGEST = 500
FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|on|the|this|only)\b|/-|[ .,()]"
)
DETAILS_OF = {"parties": ("role",), "amounts": ("purpose", "per")}
PERIOD = re.compile(
    r"(?:(?:\bper|\ba|\beach|/) ?(?:hour|day|week|month|quarter|year|annum)|\b(?:dai|week|month|quarter|year|annual)ly"
    r"|\bp\.?[am]\.?)$",
    re.IGNORECASE,
)
DOT_THEN_THREE = re.compile(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d.,])")
THREE_LETTERS = re.compile(r"(?<![a-z])[a-z]{3}(?![a-z])", re.IGNORECASE)


def typed_value(
    field: RecordField,
    typed: str,
    *,
    date_order: DateOrder | None = None,
    before: Bare | None = None,
    contract_text: str = "",
) -> Bare:
    """Read one value of a field. `before` is the one that is being corrected, which lends what was not typed."""
    text = _printable(typed)
    if not any(map(str.isalnum, text)):
        raise RefusedError(f"Type a value{_such_as(field)}.")
    plain = unicodedata.normalize("NFKC", text)
    before = before or {}
    match field.type:
        case "name" if not field.is_own:
            return {"aliases": []} | before | {"name": text}
        case "date":
            return {"value": _date(field, plain, date_order)} | ({"derived": False} if field.kind is EndDate else {})
        case "duration":
            return {"value": _term(field, plain)}
        case "money":
            alone = PERIOD.sub("", plain) if field.is_own else plain
            return before | _amount(field, alone, before.get("currency"))
        case "place":
            return _jurisdiction(plain, before.get("code"), contract_text)
        case "language":
            return {"value": _language(plain)}
        case "yes_or_no":
            return {"value": _normalised(Field(field.name, "choice"), plain) == "Yes"}
    if field.type in ("number", "percent"):
        text = plain
    return {"value": _normalised(Field(field.name, cast(FieldType, field.type), choices=field.choices), text)}


def typed_details(field: RecordField, given: dict[str, str]) -> Bare:
    """Read a party's role, or an amount's purpose and period. An empty one is cleared."""
    details: Bare = {}
    for name, typed in given.items():
        if name not in DETAILS_OF.get(field.name, ()):
            raise RefusedError(f"{field.title} has no {name}.")
        text = _printable(typed).casefold()
        known = {"purpose": dict(zip(AMOUNT_PURPOSES, AMOUNT_PURPOSES, strict=True)), "per": PERIODS}.get(name)
        details[name] = text or None
        if text and known:
            details[name] = next((key for key, words in known.items() if text in (key.casefold(), words)), None)
            if details[name] is None:
                raise RefusedError(f"“{typed}” is not one of: {', '.join(known.values())}.")
    return details


def _printable(typed: str) -> str:
    text = one_line("".join(char for char in typed if unicodedata.category(char) not in ("Cf", "Cs") and char != "\0"))
    if len(text) > LONGEST:
        raise RefusedError(f"A value may have {LONGEST} characters at most.")
    return text


def _normalised(field: Field, text: str) -> str:
    try:
        return normalise(field, text).value
    except ValueError as error:
        raise RefusedError(str(error)) from error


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
    found = find_durations(fold(text))
    # Words around one length, as in "30 days' notice", change nothing. Around a term they may move its start.
    whole = len(found) < 2 if field.name != "term" else all(_is_all_of(text, *one[:2]) for one in found)
    if duration is None or not whole:
        raise RefusedError(f"“{text}” is not a length of time{_such_as(field)}. If there is none, remove the value.")
    return duration.isoformat()


def _language(text: str) -> str:
    import pycountry

    try:
        return (pycountry.languages.get(alpha_2=text) or pycountry.languages.lookup(text)).alpha_2
    except (LookupError, AttributeError) as error:
        raise RefusedError(f"“{text}” is not a language. Type its name in English, or its code, such as fr.") from error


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


def _jurisdiction(text: str, code_before: str | None, contract_text: str) -> Bare:
    """A place that is not known, or several, are kept as they were typed."""
    letters = text.replace(".", "").upper()
    place = _abbreviated(letters, code_before, contract_text) if len(letters) == 2 else parse_place(text)
    named = [written.place for written in find_places(text, fold(text), 0, len(text))]
    if place is None or not all(other == place or other.contains(place) for other in named):
        return {"value": text, "code": None}
    return {"value": place.name, "code": place.code}


def _abbreviated(letters: str, code_before: str | None, contract_text: str) -> Place | None:
    """Two letters may be a country's or a state's. The contract settles which, or else the reviewer has to."""
    usual = list(filter(None, [parse_place(letters), postal_place(letters)]))
    states = [parse_place(f"{country}-{letters}") for country in ("AU", "IN")]
    readings = usual + [state for state in states if state and state.code.endswith(f"-{letters}")]
    named = {written.place.code for written in find_places(contract_text, fold(contract_text), 0, len(contract_text))}
    named.add(code_before or "")
    readings = [one for one in readings if named & {one.code} or any(c.startswith(f"{one.code}-") for c in named)]
    readings = readings or usual
    if len(readings) > 1:
        raise RefusedError(f"{letters} may be {' or '.join(one.name for one in readings)}. Type the name.")
    return next(iter(readings), None)
