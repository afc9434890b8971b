"""Values that follow a label, as on a cover page, an order form or a lease's schedule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lexiscan.reading import Document
from lexiscan.rules.name_lists import names_from
from lexiscan.rules.people import Name
from lexiscan.rules.roles import ROLE, role_in
from lexiscan.values.dates import find_dates
from lexiscan.values.durations import find_durations
from lexiscan.values.places import find_places, place_at
from lexiscan.values.text import fold, offsets_of
from models.text.spans import Span

_DEAL = (
    r"(?:agreement|contract|lease|tenancy|rental|licen[cs]e|subscription|services?|order|grant|award|project|funding"
    r"|loan|facility|employment|engagement|appointment|m?nda|performance|hire|sow|campaign|program(?:me)?|policy"
    r"|membership|plan|internship)"
)
_OF_THE_DEAL = rf"(?: of (?:the |this )?{_DEAL})"
_LABELS = {
    "start": rf"(?:{_DEAL} )?(?:term )?(?:(?:effective|commencement|start(?:ing)?|possession|drawdown|advance"
    r"|move[ -]in|occupation|occupancy"
    rf"|joining) date{_OF_THE_DEAL}?"
    rf"|date of (?:commencement|joining|occupation|occupancy){_OF_THE_DEAL}?|commencement{_OF_THE_DEAL}?"
    rf"|commencing(?: on| from)?"
    r"|start(?:s|ing)?(?: on)?|effective(?: from)?|valid from|with effect from|date (?:of|from which) (?:entry"
    r"|possession)(?: is given)?)",
    "made": rf"{_DEAL} date|date{_OF_THE_DEAL}|(?:p\.?o\.?|purchase order|issue) date|date of (?:issue|sale)",
    "end": rf"(?:{_DEAL} )?(?:term )?(?:(?:end(?:ing)?|expiry|expiration|termination|maturity|final repayment"
    r"|completion|finish|return) date"
    rf"{_OF_THE_DEAL}?|date of (?:expiry|expiration|(?:de)?termination|maturity|completion)|expiry{_OF_THE_DEAL}?"
    rf"|terminating(?: on)?"
    r"|valid (?:to|until|till|through)|expir(?:ing|es)(?: on)?|end(?:s|ing)?(?: on)?)",
    "term": rf"(?:(?:initial|fixed|minimum) )?(?:(?:{_DEAL} )?(?:term|duration|tenure|tenor)"
    rf"|{_DEAL} (?:period|length|dates))"
    rf"|(?:term|duration|period|length|tenure)(?:{_OF_THE_DEAL}| for which let)?|how long it lasts|validity"
    r"|(?:repayment|minimum|initial|commitment) (?:period|term)",
    "law": r"(?:governing|applicable|choice of) law(?: (?:and|&) (?:\w+ )?(?:courts?|jurisdiction|venue))?"
    r"|governing state|law(?=:|$)",
    "venue": r"(?:chosen )?courts?|venue|forum|jurisdiction|(?:seat|place) of arbitration",
    "renewal_term": r"renewal(?: terms?| periods?)?|auto(?:matic)?[ -]?renew(?:al|s)?|option to (?:renew|extend)"
    r"|rights? of renewal|renewal option",
    "renewal_notice": r"(?:non-?)?renewal notice(?: period| date)?|notice of non-?renewal",
    "party": r"(?:and )?(?:(?:full )?names?(?:\(s\))?(?:(?:,| and| &) (?:address|nric|i/?c|description)"
    r"(?: no\.?)?){0,3} of |description of |particulars of )?"
    rf"(?:the )?(?:grant )?(?:{ROLE}|party [12ab]|(?:first|second) party|company|(?:bill|sold) to)(?:'s)?"
    r"(?: (?:full |legal )?names?(?:\(s\))?| details| information| organi[sz]ation)?(?: \(?\d\)?)?",
}
_LABEL = "|".join(f"(?P<{key}>{pattern})" for key, pattern in _LABELS.items())
_NUMBERING = r"(?:(?:item |section )?\(?(?:\d{1,2}(?:\.\d\d?|[a-z])?|[a-z])[.):]{0,2} ){0,2}"
_ASIDE = re.compile(r" \([^()]{3,}\)[ :]*$|[ :.]+$")
_MARK = r"(?:(?P<mark> ?[:|] ?-?| -)|(?= \w)|$) *"
_LINE = re.compile(rf"{_NUMBERING}(?:the )?(?:{_LABEL}){_MARK}")
_WHOLE_LABEL = re.compile(rf"{_NUMBERING}(?:the )?(?:{_LABEL})(?: (?:is|shall be)(?= ?:))?[ :|-]*")
_IN_MID_LINE = re.compile(
    r"(?:(?<=[\d.)_,;] )|(?<=[a-z] )(?=[A-Z]))(?:[A-Z][A-Za-z-]+ (?:[A-Za-z]+ ){0,2}?)?"
    r"(?i:date|term|period(?: of \w+)?|duration|tenure|commencing|terminating|expiring) ?:"
)
_NAME_LINE = re.compile(r"(?i)(?:full |legal |first and last |company )?name ?: *")
_LONGEST_LINE = 260
_BARE_LINE = 70
"""Without a colon, only a line this short is a label and its value."""
_FILLER = re.compile(
    r"(?:[\[(_]x[\])_]|[ _\[(:☒☑-]|\b(?:an?|the|for|fixed|initial|term|period|of|from|on|as|this|laws?|state"
    r"|commencing|starting|beginning|begins|starts|expires|with"
    r"|effect|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?)(?![a-z]))*"
)
_UNTIL = re.compile(r"(?:\b(?:to|until|till|through|thru|up ?to|(?:end|expir|terminat)\w+(?: on)?)|-)[ (]*(?:the )?$")
_AFTER_A_NAME = re.compile(rf"[\"'_. ]*(?:$|[,;(\[@/]|(?:and|of|as trustees?|[sdw]/o|a[bc]n|date|nric|id)\b|{ROLE})")
_SIGNS = re.compile(r"print|signat|signed")
_A_COMPANY = re.compile(
    r"[A-Z][\w'’&-]*(?: (?:[A-Z][\w'’-]*|&|and|in|on|at|for|the|of)){1,6} (?:Ltd|LLC|Limited|Services)"
    r"|[A-Z][a-z]+s (?:of|for|against)(?: the)?(?: [A-Z][\w'’-]*){1,4}"
)
_OFFICE = re.compile(
    r"manager|director|officer|partner|administrator|principal|agent|executive|author|operator|holder|resident\b"
)


class Entry(NamedTuple):
    """A label, and the offsets of the value that goes with it."""

    key: str
    label: str
    start: int
    end: int
    marked: bool
    """A colon or a table says that this is a label, and not the first word of a sentence."""


def find_entries(document: Document) -> list[Entry]:
    """Every label that means something to a record, in tables and at the start of short lines."""
    in_tables = list(_in_tables(document))
    taken = {entry.start for entry in in_tables}
    return in_tables + [entry for entry in _in_text(document.text) if entry.start not in taken]


@lru_cache(maxsize=1)  # A record asks twice: for its mentions, and for its columns.
def _in_text(text: str) -> tuple[Entry, ...]:
    return (*_in_lines(text), *_in_mid_line(text))


def _key(match: re.Match[str]) -> str:
    return next(key for key in _LABELS if match[key])


def _as_label(cell: str) -> re.Match[str] | None:
    """A cell's first line may be a label, with an explanation under it."""
    line = cell.partition("\n")[0]
    return _WHOLE_LABEL.fullmatch(_ASIDE.sub("", fold(line))) if 2 < len(line) <= _BARE_LINE else None


def _in_tables(document: Document) -> Iterator[Entry]:
    for table in document.tables:
        for cell in table.cells():
            if not (label := _as_label(cell.text)):
                continue
            key, right = _key(label), cell.right
            beside = right is not None and not _as_label(right.text)
            heads_a_column = cell.is_heading and len(table.rows[0]) > 2
            value = right if beside and not heads_a_column else cell.below
            if value and (value is right or len(table.rows) <= 3 or key != "party"):
                if key == "party" and value is not right and _SIGNS.search(fold(value.row_heading)):
                    continue
                yield Entry(key, label[key], value.start, value.end, True)
                # A signature table has a column for each party.
                other = value.right if key == "party" and value is right else None
                if other and not _as_label(other.text):
                    yield Entry(key, "", other.start, other.end, True)


def _in_lines(text: str) -> Iterator[Entry]:
    start = 0
    lines = text.split("\n")
    for index, line in enumerate(lines):
        end = start + len(line)
        short = len(line) <= _BARE_LINE
        if len(line) <= _LONGEST_LINE and (label := _label_of(fold(line[:90]))):
            key, marked = _key(label), ":" in label[0] or label[0].rstrip().endswith(("|", "-"))
            if label.end() < len(line) and (marked or short or not line[label.end()].islower()):
                yield Entry(key, label[key], start + label.end(), end, marked)
            elif label.end() >= len(line):
                yield from _below(Entry(key, label[key], end + 1, end + 1, marked), lines[index + 1 : index + 4])
        start = end + 1


def _label_of(line: str) -> re.Match[str] | None:
    """All that stands before a colon, if that is a label: "Term of tenancy" and not just "Term"."""
    return _WHOLE_LABEL.fullmatch(line, 0, len(line.partition(":")[0]) + 1) or _LINE.match(line)


def _in_mid_line(text: str) -> Iterator[Entry]:
    """Labels of dates and terms where a form has two to a line, or its rows have run together."""
    for colon in offsets_of(":", text):
        if text[colon - 4 : colon].rstrip().lower().endswith(("ate", "erm", "iod", "ion", "ure", "ing", "ncy")):
            found = _IN_MID_LINE.search(text, max(0, colon - 40), colon + 1)
            if found and found.end() > colon and (label := _WHOLE_LABEL.fullmatch(fold(found[0]))):
                value = text[colon + 1 : colon + 100].partition("\n")[0]
                yield Entry(_key(label), label[_key(label)], colon + 1, colon + 1 + len(value), True)


def _below(heading: Entry, lines: list[str]) -> Iterator[Entry]:
    """The line under a label that stands alone, and for a party each line that goes on to give a name."""
    start = heading.start
    for index, line in enumerate(lines):
        named = _NAME_LINE.match(line) if heading.key == "party" else None
        if named:
            yield heading._replace(start=start + named.end(), end=start + len(line), marked=True)
        elif index:
            return
        elif 0 < len(line) <= 2 * _BARE_LINE:
            yield heading._replace(end=start + len(line))
        start += len(line) + 1


def find_form_spans(text: str, entries: list[Entry]) -> list[Span]:
    """The default labels' values in these entries."""
    return [span.shifted(entry.start) for entry in entries for span in _spans(entry, text[entry.start : entry.end])]


def _spans(entry: Entry, text: str) -> Iterator[Span]:
    folded = fold(text)
    filler = _FILLER.match(folded)
    opens = filler.end() if filler else 0
    if entry.key == "party":
        yield from _parties(entry, text, folded)
    elif entry.key == "law":
        place = place_at(folded, opens) if text[opens : opens + 1].isupper() else None
        for written in [place] if place else find_places(text, folded, 0, 60)[:1] if entry.marked else []:
            yield Span(written.start, written.end, "JUR", 0.95)
    elif entry.key == "venue":
        for written in find_places(text, folded, 0, 60)[:1] if entry.marked else []:
            yield Span(written.start, written.end, "JUR", 0.6)
    elif entry.key in ("start", "made", "end", "term"):
        yield from _times(entry, folded, opens)


def _times(entry: Entry, folded: str, opens: int) -> Iterator[Span]:
    dates, durations = find_dates(folded), find_durations(folded) if entry.key == "term" else []
    if not ((dates and dates[0].start <= opens) or (durations and durations[0].start <= opens)):
        return
    for duration in durations[:1]:
        yield Span(duration.start, duration.end, "TERM", 0.96)
    if entry.key != "term":
        yield Span(*dates[0][:2], "TDATE" if entry.key == "end" else "EDATE", 0.75 if entry.key == "made" else 0.95)
        return
    for date in dates[:2]:
        yield Span(date.start, date.end, "TDATE" if _UNTIL.search(folded, 0, date.start) else "EDATE", 0.93)


def _parties(entry: Entry, text: str, folded: str) -> Iterator[Span]:
    company = _A_COMPANY.fullmatch(text, len(text) - len(text.lstrip())) if entry.marked else None
    names = [Name(*company.span(), False)] if company else names_from(text, folded, 0, len(text))
    if not names or not (text.startswith("\n", names[-1].end) or _AFTER_A_NAME.match(folded, names[-1].end)):
        return
    is_side = (
        (role_in(entry.label) and not _OFFICE.search(entry.label))
        or "party" in entry.label
        or entry.label.endswith(" to")
    )
    for name in names:
        whole = name.titled or not name.is_person or " " in text[name.start : name.end]
        vouched = entry.marked or name.titled or not name.is_person or "name" in entry.label or "(s)" in entry.label
        confidence = 0.9 if is_side or not (name.is_person or role_in(entry.label)) else 0.3
        if whole or vouched:
            yield Span(name.start, name.end, "PARTY", confidence * (1 if whole and vouched else 0.6 if whole else 0.4))
