"""Dates in any spelling."""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple

from lexiscan.values.numbers import CARDINAL, ORDINAL, number_from_words
from lexiscan.values.text import before, fold, holds_any

DateOrder = Literal["dmy", "mdy"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(
    r"(?:jan(?:[a-z]{2,5}y|uar[a-z])?|feb(?:[a-z]{2,5}y|ruar[a-z])?|mar(?:ch)?|apr(?:[iel][li1])?|may|june?|july?"
    r"|aug(?:[a-z]st|us[a-z])?|oct(?:[a-z]{1,2}ber|ob[a-z]{2})?|sept?(?:[a-z]{1,4}ber|emb[a-z]{2})?"
    r"|(?:nov|dec)(?:[a-z]{1,3}ber|emb[a-z]{2})?)(?![a-z])"
)
"""With the slips of typists and of OCR, such as "Febraury" and "Decembet"."""
# Scans turn the raised "th" into a quote mark, and filled-in forms leave underscores around each part.
_MISREAD_DIGITS = str.maketrans("soli", "5011")
_DAY = (
    rf"(?P<day>[0-3]?\d(?!\d)|[123li]?[\dsoli](?=(?:th|st|nd|rd) (?:day|of))|{ORDINAL}|{CARDINAL})"
    r"(?: ?(?:s ?t|n ?d|r ?d|t ?h(?!r)|d\b)|[\"'°*™®]{1,2})?"
    r"(?: \(\d\d?[a-z]{0,2}\))?"
)
_YEAR_IN_WORDS = (
    rf"(?:two thousand|nineteen hundred|one thousand,? nine hundred)(?:,?(?: and)? {CARDINAL})?"
    rf"|(?:nineteen|twenty)[ -]{CARDINAL}"
)
_YEAR = (
    r"(?:(?:in|of) (?:the year )?(?:of our lord,? )?|a\.d\.,? )?"
    rf"(?P<year>(?:19|2[01])_{{0,3}}\d\d(?![\d%]|,\d{{3}})|(?:{_YEAR_IN_WORDS})\b|'\d\d\b)"
)
_GAP = r"(?:'(?= ?\d{4})|(?<=\d)[;:](?=,? \d{4}))?[ _.…,/-]{0,12}"
_DAY_AND_YEAR_AFTER = re.compile(rf"{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}")
_YEAR_AFTER = re.compile(rf"{_GAP}{_YEAR}")
_SHORT_YEAR_AFTER = re.compile(r"[/-](?P<year>\d\d)\b")
_DAY_AFTER = re.compile(rf"{_GAP}{_DAY}")
_DAY_BEFORE = re.compile(
    rf"(?:(?<![a-z\d])|(?<=of)|(?<=this))(?<!\d[.,]){_DAY}(?:[ _…]"
    rf"|\.\.+(?!\.)){{0,12}}(?:day[ _]{{0,4}})?(?:(?:of|in) the month of|of)?[ _.…/-]{{0,12}}$"
)
_RANGE_GOES_ON = re.compile(r" ?(?:to|through|thru|until|till|up ?to|-) ?(?:the )?")
_LAST_DAY_BEFORE = re.compile(r"\b(?:last day|end) of $")
_YEAR_BEFORE = re.compile(r"\b(?P<year>(?:19|20)\d\d)[ ,/-]{1,2}$")
_BLANK_DAY_BEFORE = re.compile(r"(?:day +of[ _]*|[_\]] *)$")
_BLANK_DAY_AFTER = re.compile(r" *_| +,")
_IN_FIGURES = re.compile(
    r"(?<![\d/$])(?<!\d[.-])(\d{4}|\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?![\d/]|[.-]\d)",
)
_MONTH_IN_FIGURES = re.compile(r"(?P<year>\d{4})[/-](?P<month>\d\d)|(?P<month_first>\d\d?)[/-](?P<year_last>\d{4})")
_FIGURES_HINT = re.compile(r"[./-] ?\d\d? ?[./-] ?\d")
_YEAR_HINTS = ("19", "20", "two thousand", "nineteen", "twenty", "nine hundred")
_SHORT_YEAR_HINT = re.compile(r"-[a-z]{3}-\d\d|'\d\d")


class CalendarDate(NamedTuple):
    """A day, or a whole month when `day` is None."""

    year: int
    month: int
    day: int | None = None

    def isoformat(self) -> str:
        return f"{self.year:04}-{self.month:02}" + (f"-{self.day:02}" if self.day else "")

    def first_day(self) -> date:
        return date(self.year, self.month, self.day or 1)

    def is_before(self, other: "CalendarDate") -> bool:
        precision = 3 if self.day and other.day else 2
        return self[:precision] < other[:precision]


class WrittenDate(NamedTuple):
    start: int
    end: int
    readings: tuple[CalendarDate, ...]
    """Two, month first and then day first, for a date such as 04/09/2021."""
    shows: DateOrder | None = None
    """The order that a date such as 25/09/2021 proves its writer to use."""

    @property
    def ambiguous(self) -> bool:
        return len(self.readings) > 1

    def read(self, order: DateOrder | None) -> CalendarDate:
        return self.readings[-1 if order == "dmy" else 0]


def find_dates(folded: str) -> list[WrittenDate]:
    found: list[WrittenDate] = []
    if holds_any(folded, _YEAR_HINTS) or _SHORT_YEAR_HINT.search(folded):
        for month in reversed(list(_MONTH.finditer(folded))):
            if written := _around_month(folded, month) or (found and _opening_a_range(folded, month, found[-1])):
                found.append(written)
    return sorted(found + find_dates_in_figures(folded))


def find_dates_in_figures(text: str) -> list[WrittenDate]:
    found = []
    reached = 0
    for hint in _FIGURES_HINT.finditer(text):
        if match := _IN_FIGURES.search(text, max(reached, hint.start() - 5), hint.end() + 6):
            reached = match.end()
            if written := _from_figures(match):
                found.append(written)
    return found


def parse_date(text: str) -> WrittenDate | None:
    """The first date in a short text that is meant to be one."""
    folded = fold(text).strip()
    if found := find_dates(folded):
        return found[0]
    if match := _MONTH_IN_FIGURES.fullmatch(folded):
        year, month = int(match["year"] or match["year_last"]), int(match["month"] or match["month_first"])
        return _written(0, len(text), year, month, None)
    return None


def date_at(text: str, start: int, end: int) -> WrittenDate | None:
    """The date that these words of a text stand for. One that opens a range may need the year that follows it."""
    if written := parse_date(text[start:end]):
        return written
    written = parse_date(text[start : end + 50])
    return written if written and written.end <= end - start else None


def order_shown(dates: Iterable[WrittenDate]) -> DateOrder | None:
    """The order that these dates prove, unless they prove none or both."""
    shown = {written.shows for written in dates if written.shows}
    return shown.pop() if len(shown) == 1 else None


def _around_month(folded: str, month: re.Match[str]) -> WrittenDate | None:
    start, end = month.span()
    if folded[start - 1 : start].isalpha() and not folded.endswith("of", 0, start):
        return None
    number = _MONTHS.index(month[0][:3]) + 1
    if after := _DAY_AND_YEAR_AFTER.match(folded, end):
        return _written(start, after.end(), _year(after["year"]), number, _day(after["day"]))
    window = max(0, start - 45)
    year = _YEAR_AFTER.match(folded, end) or _SHORT_YEAR_AFTER.match(folded, end)
    if year and (day := _DAY_BEFORE.search(folded, window, start)):
        return _written(day.start(), year.end(), _year(year["year"]), number, _day(day["day"]))
    if year and year.re is _YEAR_AFTER and (last := _LAST_DAY_BEFORE.search(folded, window, start)):
        in_year = _year(year["year"])
        return _written(last.start(), year.end(), in_year, number, monthrange(in_year, number)[1])
    if year and year.re is _YEAR_AFTER:
        unfilled = _BLANK_DAY_BEFORE.search(before(folded, start, 20)) or _BLANK_DAY_AFTER.match(folded, end)
        return None if unfilled else _written(start, year.end(), _year(year["year"]), number, None)
    if (year := _YEAR_BEFORE.search(folded, window, start)) and (day := _DAY_AFTER.match(folded, end)):
        return _written(year.start(), day.end(), _year(year["year"]), number, _day(day["day"]))
    return None


def _opening_a_range(folded: str, month: re.Match[str], last: WrittenDate) -> WrittenDate | None:
    """In "January 1 to December 31, 2016" the first day takes its year from the last."""
    start, end = month.span()
    if day := _DAY_AFTER.match(folded, end):
        end = day.end()
    elif day := _DAY_BEFORE.search(folded, max(0, start - 45), start):
        start = day.start()
    if not day or not _RANGE_GOES_ON.fullmatch(folded, end, last.start):
        return None
    number, closing = _MONTHS.index(month[0][:3]) + 1, last.readings[0]
    is_earlier = (number, _day(day["day"])) < (closing.month, closing.day or 32)
    return _written(start, end, closing.year - (not is_earlier), number, _day(day["day"]))


def _from_figures(match: re.Match[str]) -> WrittenDate | None:
    first, separator, second, last = match.groups()
    if len(first) == 4:
        return _written(*match.span(), int(first), int(second), int(last))
    # 3.2.10 is a section number, and 1-2-12 more often a reference than a date.
    if len(last) == 1 or (len(last) == 2 and separator != "/" and len(first + second) < 4):
        return None
    month_first = _written(*match.span(), _year(last), int(first), int(second))
    day_first = _written(*match.span(), _year(last), int(second), int(first))
    if month_first and day_first:
        return month_first._replace(readings=tuple(dict.fromkeys(month_first.readings + day_first.readings)))
    written = month_first or day_first
    if written and (len(last) == 4 or separator == "/"):
        return written._replace(shows="mdy" if month_first else "dmy")
    return written


def _written(start: int, end: int, year: int, month: int, day: int | None) -> WrittenDate | None:
    try:
        date(year, month, 1 if day is None else day)
    except ValueError:
        return None
    return WrittenDate(start, end, (CalendarDate(year, month, day),)) if 1900 <= year < 2200 else None


def _day(text: str) -> int:
    digits = text.translate(_MISREAD_DIGITS)
    return int(digits) if len(text) <= 2 else int(number_from_words(text))


def _year(text: str) -> int:
    digits = text.replace("_", "").lstrip("'")
    if digits.isdigit():
        return int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 69 else 1900)
    if "thousand" in text or "hundred" in text:
        return int(number_from_words(text))
    century, rest = re.split("[ -]", text, maxsplit=1)
    return int(100 * number_from_words(century) + number_from_words(rest))
