"""A contract register: one row of known values for each document."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lexiscan.known_values.columns import DOCUMENT, column_labels, term_unit
from lexiscan.known_values.tables import LARGEST_REGISTER, RegisterError, Row, csv_readings, json_lines, sheets
from lexiscan.values.dates import DateOrder, order_shown, parse_date
from lexiscan.values.durations import parse_duration
from lexiscan.values.money import parse_amount
from lexiscan.values.numbers import could_be_thousands
from lexiscan.values.text import one_line

__all__ = ["KnownValues", "RegisterError", "read_register"]

_NONE = frozenset(("none", "n/a", "na", "not applicable", "nil", "-", "–", "—"))
_UNKNOWN = frozenset(("", "?", "unknown", "tbd", "tbc", "null", "#n/a"))
_OPEN_ENDED = re.compile(r"perpetu|indefinite|evergreen|open.ended|ongoing|until terminated|unlimited", re.IGNORECASE)
_SEPARATOR = re.compile(r"[;|\n]")
_DATE_LABELS = ("EDATE", "TDATE")
_DAY_NUMBER = re.compile(r"[2-6]\d{4}")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_DECIMAL_COMMA = re.compile(r"\d,\d\d?\b(?![,.])")
_TOTAL_ROW = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)
_EXCEL_EPOCH = date(1899, 12, 30)
_MOST_TITLE_ROWS = 30
_NO_HEADER = "No header row names the documents. Add a column headed “File”, “Document” or “ID” beside the values."


@dataclass(frozen=True)
class KnownValues:
    document: str
    """The document's id, stem or file name."""
    line: int
    values: dict[str, list[str]]
    """By label, with dates and terms in ISO 8601. An empty list means none; a missing label means unknown."""


class _Cell(NamedTuple):
    heading: str
    label: str
    content: Any


class _Habits(NamedTuple):
    """How this register writes what could be read two ways."""

    date_order: DateOrder | None
    decimal_comma: bool


def read_register(path: str | Path, *, date_order: DateOrder | None = None) -> list[KnownValues]:
    """Read a CSV, XLSX or JSON Lines register. A column that is not a default field keeps its heading as its label."""
    path = Path(path)
    try:
        rows = list(_rows(path))
        if date_order is None:
            date_cells = (cell for _, cells in rows for cell in cells if cell.label in _DATE_LABELS)
            date_order = order_shown(
                filter(None, (parse_date(text) for cell in date_cells for text in _texts(cell.content)))
            )
        amounts = (
            text for _, cells in rows for cell in cells if cell.label == "MONEY" for text in _texts(cell.content)
        )
        habits = _Habits(date_order, decimal_comma=any(map(_DECIMAL_COMMA.search, amounts)))
        known = [_known_values(line, cells, habits) for line, cells in rows]
        return [row for row in known if not _TOTAL_ROW.fullmatch(row.document)]
    except OSError as error:
        raise RegisterError(f"{path.name} cannot be opened: {error.strerror or error}.") from error
    except RegisterError as error:
        raise RegisterError(f"{path.name}: {error}") from error


def _rows(path: Path) -> Iterator[tuple[int, list[_Cell]]]:
    if path.stat().st_size > LARGEST_REGISTER:
        raise RegisterError(f"The file is over {LARGEST_REGISTER >> 20} MB. Split it.")
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        for line, row in json_lines(path):
            labels = column_labels(list(row))
            if labels is None:
                raise RegisterError(f"Line {line} names no document. Add an “id” or a “file”.")
            yield line, _cells(list(row), labels, list(row.values()))
    elif suffix in (".xlsx", ".xlsm"):
        yield from _table_rows(sheets(path))
    elif suffix in (".csv", ".tsv", ".txt"):
        yield from _table_rows(csv_readings(path))
    else:
        raise RegisterError("A register must be CSV, XLSX or JSON Lines. Save it as one of these.")


def _table_rows(tables: Iterable[Iterator[Row]]) -> Iterator[tuple[int, list[_Cell]]]:
    """The rows of the first table that has a header."""
    for table in tables:
        if not (header := _header(table)):
            continue
        headings, labels = header
        for line, row in table:
            if any(map(_texts, row[len(headings) :])):
                raise RegisterError(
                    f"Line {line} has more cells than the header. Quote values that hold the separator."
                )
            if any(map(_texts, row)) and row != headings:
                yield line, _cells(headings, labels, row)
        return
    raise RegisterError(_NO_HEADER)


def _header(table: Iterator[Row]) -> tuple[list[str], dict[int, str]] | None:
    """Skip any title, and stop after the header."""
    with suppress(RegisterError):  # Under the wrong separator, good quoting looks broken.
        for _, row in islice(table, _MOST_TITLE_ROWS):
            headings = ["" if heading is None else str(heading) for heading in row]
            labels = column_labels(headings)
            if labels and len(labels) > 1:
                return headings, labels
    return None


def _cells(headings: list[str], labels: dict[int, str], row: list[Any]) -> list[_Cell]:
    return [_Cell(headings[index], label, row[index]) for index, label in labels.items() if index < len(row)]


def _texts(content: Any) -> list[str]:
    """A cell's values, without those that say "unknown"."""
    if isinstance(content, list):
        texts = [one_line(str(item)) for item in content if item is not None]
    elif isinstance(content, date):
        texts = [content.isoformat()[:10]]
    elif isinstance(content, float):
        texts = [f"{Decimal(repr(content)).normalize():f}"]
    else:
        texts = [] if content is None else [one_line(part) for part in _SEPARATOR.split(str(content))]
    return [text for text in texts if text.casefold() not in _UNKNOWN]


def _known_values(line: int, cells: list[_Cell], habits: _Habits) -> KnownValues:
    document = ""
    values: dict[str, list[str]] = {}
    for cell in cells:
        items = cell.content if isinstance(cell.content, list) else [cell.content]
        if any(isinstance(item, dict | list) for item in items):
            raise RegisterError(f"Line {line}, “{cell.heading}” is nested. Give it as text or as a list of texts.")
        if cell.label == DOCUMENT:
            document = "" if cell.content is None else str(cell.content).strip()
        elif (texts := _texts(cell.content)) or cell.content == []:
            given = [_normalised(line, cell, text, habits) for text in texts if text.casefold() not in _NONE]
            values[cell.label] = list(dict.fromkeys([*values.get(cell.label, ()), *filter(None, given)]))
    if not document:
        raise RegisterError(f"Line {line} names no document. Fill in its file name or id, or delete the line.")
    return KnownValues(document, line, values)


def _normalised(line: int, cell: _Cell, text: str, habits: _Habits) -> str | None:
    """None for a value that says there is none."""
    place = f"Line {line}, “{cell.heading.strip()}”: “{text}”"
    if cell.label in ("TDATE", "TERM") and _OPEN_ENDED.search(text):
        return None
    if cell.label in _DATE_LABELS:
        return _iso_date(place, text, habits.date_order)
    if cell.label == "TERM":
        if duration := parse_duration(text) or parse_duration(f"{text} {term_unit(cell.heading)}"):
            return duration.isoformat()
        raise RegisterError(f"{place} is not a length of time. Give it a unit, as in “24 months”.")
    if cell.label == "MONEY" and parse_amount(text) is None:
        raise RegisterError(f"{place} is not an amount. Write it as in “USD 1,250.00”.")
    if cell.label == "MONEY" and isinstance(cell.content, str) and could_be_thousands(text):
        if not habits.decimal_comma:
            raise RegisterError(f"{place} may have a decimal point or a thousands point. Write it without grouping.")
        return text.replace(".", "")
    return text


def _iso_date(place: str, text: str, date_order: DateOrder | None) -> str:
    if _DAY_NUMBER.fullmatch(text):
        return (_EXCEL_EPOCH + timedelta(int(text))).isoformat()
    written = parse_date(_COMPACT_DATE.sub(r"\1-\2-\3", text))
    if written is None:
        raise RegisterError(f"{place} is not a date. Write it as in 2024-01-31.")
    if written.ambiguous and date_order is None:
        readings = " or ".join(reading.isoformat() for reading in written.readings)
        raise RegisterError(f"{place} may be {readings}. Set the date order, or write it as one of these.")
    return written.read(date_order).isoformat()
