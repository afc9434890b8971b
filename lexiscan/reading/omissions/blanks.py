"""What is left of a form's blanks once they are filled in: the gap after a printed "20", and the ruled line."""

import re

from lexiscan.reading.tables import Span

_SPLIT_YEAR = re.compile(
    r"20(?<![\d$.]20)(?:([ _]{1,30}|[.…]{2,30})\d\d|[0-3]([ _]{1,30})\d)(?![\d:%]|[.,/-]\d|[^\W_])(_*)"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY = r"\d{1,2}(?i:st|nd|rd|th)?"
_DATE_SO_FAR = re.compile(
    rf"(?:{_MONTH}[ _]+{_DAY}|(?:{_DAY}|(?i:of))[ _.…]+{_MONTH}|\d[ _]*/[ _]*\d\d?[ _]*/)[ _,.…]*$"
)
_FILLED = re.compile(
    r"(__(?<![\w.]__)_{0,60})(?!20\d?_|[Xx]_)[A-Z\d$£€₹](?:[^_\n:]{0,100}[^\s_,(])?(_{1,60})(?![\w$£€₹])"
)
_COUNTED = re.compile(r" (?i:days?|weeks?|months?|years?|[ap]\.?m)\b")


def find_year_gaps(text: str) -> list[Span]:
    """Return the spaces and underscores inside years such as "March 14, 20__24"."""
    return [
        span
        for year in _SPLIT_YEAR.finditer(text)
        if _DATE_SO_FAR.search(text, max(year.start() - 60, 0), year.start()) and not _COUNTED.match(text, year.end())
        for span in (year.span(1) if year[1] else year.span(2), year.span(3))
    ]


def find_ruled_lines(text: str) -> list[Span]:
    """Return the underscores on both sides of a value that was typed into a blank, as in "__Ana Roe____"."""
    return [span for filled in _FILLED.finditer(text) for span in (filled.span(1), filled.span(2))]
