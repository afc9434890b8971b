"""Lengths of time, and the day on which one ends."""

import re
from calendar import monthrange
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from lexiscan.values.dates import CalendarDate
from lexiscan.values.numbers import CARDINAL, NUMBER_IN_WORDS, ORDINAL, number_from_words
from lexiscan.values.text import fold

_UNIT = re.compile(r"(?:year|month|week|day|anniversar(?:y|ie)|yr)s?\b")
_DIGITS = r"\d{1,4}(?:\.\d{1,2})?"
_MISREAD_ELEVEN = r"(?:[il]1|1[il]|ll)"
_COUNT_BEFORE = re.compile(
    rf"(?<![a-z\d.,/])(?:(?P<words>{ORDINAL}|{NUMBER_IN_WORDS})(?:[ -]{{0,2}}[(\[] ?(?:{_DIGITS}"
    rf"|[il])[a-z ]{{0,4}}[)\]])?"
    rf"|\(?(?P<digits>{_DIGITS})(?P<ordinal> ?(?:st|nd|rd|t ?h))?\)?(?: ?\([a-z -]{{3,25}}\)?|(?<=\)) {CARDINAL})?"
    rf"|{_MISREAD_ELEVEN}|(?P<article>a))(?: ?\+ ?\d){{0,3}}"
    r"[ _~-]{0,3}(?:(?:full|more|further|additional|english|crop|academic|school|lease|calend[ae]r|consecutive"
    r"|contract|annual"
    r"|successive) ){0,2}$"
)
_ANNIVERSARY_AFTER = re.compile(r"[ -]anniversary")
_IS_ORDINAL = re.compile(ORDINAL)
_JOINED = re.compile(r",? (?:and )?")
_ISO = re.compile(r"p(?:(\d{1,4}(?:\.\d+)?)y)?(?:(\d{1,4}(?:\.\d+)?)m)?(?:(\d{1,4})w)?(?:(\d{1,5})d)?")
_UNITS = "ymwd"


class Duration(NamedTuple):
    years: int = 0
    months: int = 0
    weeks: int = 0
    days: int = 0

    def isoformat(self) -> str:
        return "P" + "".join(f"{count}{unit}" for count, unit in zip(self, "YMWD", strict=True) if count)

    @property
    def length(self) -> tuple[int, int]:
        """Months and days, equal for "one year" and "twelve months"."""
        return 12 * self.years + self.months, 7 * self.weeks + self.days

    def last_day(self, start: CalendarDate) -> CalendarDate:
        """The start counts as the first day, so two years from 1 January end on 31 December."""
        months, days = self.length
        year, month = divmod(12 * start.year + start.month - 1 + months, 12)
        month_length = monthrange(year, month + 1)[1]
        # A year from 29 February ends on 28 February: the day after is the missing anniversary.
        day_after = date(year, month + 1, 1) + timedelta(min((start.day or 1) - 1, month_length) + days)
        last = day_after - timedelta(1)
        return CalendarDate(last.year, last.month, last.day if start.day else None)


class WrittenDuration(NamedTuple):
    start: int
    end: int
    value: Duration


def find_durations(folded: str) -> list[WrittenDuration]:
    found: list[WrittenDuration] = []
    for unit in _UNIT.finditer(folded):
        reached = found[-1].end if found else 0
        count = _COUNT_BEFORE.search(folded, max(reached, unit.start() - 50), unit.start())
        value = count and _duration(count, unit[0])
        if not count or not value:
            continue
        anniversary = _ANNIVERSARY_AFTER.match(folded, unit.end())
        end = (anniversary or unit).end()
        if found and _JOINED.fullmatch(folded, reached, count.start()) and _is_finer(value, found[-1].value):
            both = Duration(*map(sum, zip(found[-1].value, value, strict=True)))
            found[-1] = WrittenDuration(found[-1].start, end, both)
        else:
            found.append(WrittenDuration(count.start(), end, value))
    return found


def parse_duration(text: str) -> Duration | None:
    """The first duration in a short text that is meant to be one, in words or as ISO 8601."""
    folded = fold(text).strip()
    if iso := _ISO.fullmatch(folded):
        parts = [_of(Decimal(count), unit) for count, unit in zip(iso.groups(), _UNITS, strict=True) if count]
        return Duration(*map(sum, zip(*parts, strict=True))) if any(map(any, parts)) else None
    found = find_durations(folded)
    return found[0].value if found else None


def _duration(count: re.Match[str], unit: str) -> Duration | None:
    is_ordinal = bool(count["ordinal"] or _IS_ORDINAL.fullmatch(count["words"] or ""))
    if unit.startswith("a"):
        unit = "y"
        if count["article"]:
            return None
    elif is_ordinal and not count.string.startswith(f"{unit} anniversary", count.end()):
        return None  # "the first day of May"
    if not (count["words"] or count["digits"] or count["article"] or unit == "months"):
        return None
    if count["article"]:
        number = Decimal(count[0] == "a " and unit == "year")
    else:
        number = number_from_words(count["words"]) if count["words"] else Decimal(count["digits"] or 11)
    value = _of(number, unit[0])
    return value if any(value) and value.length < (12_000, 0) and value.length[1] < 40_000 else None


def _of(number: Decimal, unit: str) -> Duration:
    whole, part = int(number), number % 1
    return {
        "y": Duration(years=whole, months=round(12 * part)),
        "m": Duration(months=whole, days=round(30 * part)),
        "w": Duration(weeks=whole),
        "d": Duration(days=whole),
    }[unit]


def _is_finer(value: Duration, than: Duration) -> bool:
    return min(i for i, count in enumerate(value) if count) > max(i for i, count in enumerate(than) if count)


def duration_in_words(iso: str) -> str:
    """An ISO 8601 duration as people write it, such as "2 years 6 months"."""
    units = {"Y": "year", "M": "month", "W": "week", "D": "day"}
    return " ".join(f"{count} {units[unit]}{'s' * (count != '1')}" for count, unit in re.findall(r"(\d+)([YMWD])", iso))
