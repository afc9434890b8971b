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

from lexiscan.fields.schema import DEFAULT_FIELDS, Field
from lexiscan.fields.values import normalise
from lexiscan.known_values.columns import DOCUMENT, column_labels, is_exported_detail, term_unit
from lexiscan.known_values.tables import LARGEST_REGISTER, RegisterError, Row, csv_readings, json_lines, sheets
from lexiscan.values.dates import DateOrder, order_shown, parse_date
from lexiscan.values.durations import parse_duration
from lexiscan.values.numbers import could_be_thousands
from lexiscan.values.text import one_line

__all__ = ["KnownValues", "Register", "RegisterError", "read_register"]

_NONE = frozenset(("none", "n/a", "na", "not applicable", "nil", "-", "–", "—"))
_UNKNOWN = frozenset(("", "?", "unknown", "tbd", "tbc", "null", "#n/a"))
_OPEN_ENDED = re.compile(r"perpetu|indefinite|evergreen|open.ended|ongoing|until terminated|unlimited", re.IGNORECASE)
_SEPARATOR = re.compile(r"[;|\n]")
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
    sheet: str = ""
    """The worksheet, in a workbook that has several."""

    @property
    def place(self) -> str:
        """Where the row stands, for a message."""
        return f"{self.sheet}, line {self.line}" if self.sheet else f"Line {self.line}"


class Register(list[KnownValues]):
    """A register's rows, with a sentence in `problems` for each cell, row or worksheet that was left out."""

    def __init__(self) -> None:
        self.problems: list[str] = []


class _Cell(NamedTuple):
    heading: str
    label: str
    content: Any


class _Row(NamedTuple):
    line: int
    cells: list[_Cell]
    sheet: str = ""


class _Conventions(NamedTuple):
    """How this register writes what could be read two ways."""

    date_order: DateOrder | None
    decimal_comma: bool


def read_register(path: str | Path, *, date_order: DateOrder | None = None, fields: Iterable[Field] = ()) -> Register:
    """Read a CSV, XLSX or JSON Lines register. `fields` are a project's own, whose columns are read by their types.

    Any other column that is not a default field keeps its heading as its label.
    """
    path, register = Path(path), Register()
    own = {field.name: field for field in fields if field.name not in DEFAULT_FIELDS}
    try:
        rows = list(_rows(path, list(own), register.problems))
    except OSError as error:
        raise RegisterError(f"{path.name} cannot be opened: {error.strerror or error}.") from error
    except RegisterError as error:
        raise RegisterError(f"{path.name}: {error}") from error
    known_fields = DEFAULT_FIELDS | own

    def texts(*types: str) -> Iterator[str]:
        labels = {name for name, field in known_fields.items() if field.type in types}
        return (text for row in rows for cell in row.cells if cell.label in labels for text in _texts(cell.content))

    conventions = _Conventions(
        date_order or order_shown(filter(None, map(parse_date, texts("date")))),
        decimal_comma=any(map(_DECIMAL_COMMA.search, texts("money", "number"))),
    )
    for row in rows:
        name = next((cell.content for cell in row.cells if cell.label == DOCUMENT), None)
        known = KnownValues("" if name is None else str(name).strip(), row.line, {}, row.sheet)
        if not known.document:
            register.problems.append(f"{known.place} names no document. Fill in its file name or id.")
        elif not _TOTAL_ROW.fullmatch(known.document):
            register.problems += _fill(known, row.cells, known_fields, conventions)
            register.append(known)
    return register


def _rows(path: Path, own: list[str], problems: list[str]) -> Iterator[_Row]:
    if path.stat().st_size > LARGEST_REGISTER:
        raise RegisterError(f"The file is over {LARGEST_REGISTER >> 20} MB. Split it.")
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        for line, row in json_lines(path):
            labels = column_labels(list(row), own)
            if labels is None:
                raise RegisterError(f"Line {line} names no document. Add an “id” or a “file”.")
            yield _Row(line, _cells(list(row), labels, list(row.values())))
    elif suffix in (".xlsx", ".xlsm"):
        yield from _workbook_rows(path, own, problems)
    elif suffix in (".csv", ".tsv", ".txt"):
        for table in csv_readings(path):
            if header := _header(table, own):
                yield from _table_rows(table, *header)
                return
        raise RegisterError(_NO_HEADER)
    else:
        raise RegisterError("A register must be CSV, XLSX or JSON Lines. Save it as one of these.")


def _workbook_rows(path: Path, own: list[str], problems: list[str]) -> Iterator[_Row]:
    filled = {name: iter(rows) for name, rows in sheets(path) if any(any(map(_texts, row)) for _, row in rows)}
    headers = {name: header for name, table in filled.items() if (header := _header(table, own))}
    if not headers:
        raise RegisterError(_NO_HEADER)
    problems += [f"The worksheet “{name}” was left out. {_NO_HEADER}" for name in filled if name not in headers]
    headers = {name: header for name, header in headers.items() if not is_exported_detail(header[0])}
    for name, header in headers.items():
        yield from (row._replace(sheet=name if len(headers) > 1 else "") for row in _table_rows(filled[name], *header))


def _table_rows(table: Iterator[Row], headings: list[str], labels: dict[int, str]) -> Iterator[_Row]:
    for line, row in table:
        if any(map(_texts, row[len(headings) :])):
            raise RegisterError(f"Line {line} has more cells than the header. Quote values that hold the separator.")
        if any(map(_texts, row)) and row != headings:
            yield _Row(line, _cells(headings, labels, row))


def _header(table: Iterator[Row], own: list[str]) -> tuple[list[str], dict[int, str]] | None:
    """Skip any title, and stop after the header."""
    with suppress(RegisterError):  # Under the wrong separator, good quoting looks broken.
        for _, row in islice(table, _MOST_TITLE_ROWS):
            headings = ["" if heading is None else str(heading) for heading in row]
            labels = column_labels(headings, own)
            if labels and len(labels) > 1:
                return headings, labels
    return None


def _cells(headings: list[str], labels: dict[int, str], row: list[Any]) -> list[_Cell]:
    return [_Cell(headings[index], label, row[index]) for index, label in labels.items() if index < len(row)]


def _texts(content: Any, *, split: bool = True) -> list[str]:
    """A cell's values, without those that say "unknown"."""
    if isinstance(content, list):
        texts = [one_line(str(item)) for item in content if item is not None]
    elif isinstance(content, date):
        texts = [content.isoformat()[:10]]
    elif isinstance(content, float):
        texts = [f"{Decimal(repr(content)).normalize():f}"]
    elif content is None:
        texts = []
    else:
        texts = [one_line(part) for part in (_SEPARATOR.split(str(content)) if split else [str(content)])]
    return [text for text in texts if text.casefold() not in _UNKNOWN]


def _fill(known: KnownValues, cells: list[_Cell], fields: dict[str, Field], conventions: _Conventions) -> list[str]:
    """Put the cells' values into `known`. A cell that cannot be read leaves its label unknown, and is reported."""
    problems = []
    unreadable = set()
    for cell in cells:
        field = fields.get(cell.label) or Field(cell.label)
        texts = _texts(cell.content, split=not (field.single and field.type in ("text", "choice")))
        if cell.label == DOCUMENT or not (texts or cell.content == []):
            continue
        try:
            items = cell.content if isinstance(cell.content, list) else [cell.content]
            if any(isinstance(item, dict | list) for item in items):
                raise ValueError("The value is nested. Give it as text or as a list of texts.")
            given = [_normalised(field, cell, text, conventions) for text in texts if not _says_none(field, text)]
        except ValueError as error:
            problems.append(f"{known.place}, “{cell.heading.strip()}”: {error}")
            unreadable.add(cell.label)
        else:
            known.values[cell.label] = list(dict.fromkeys([*known.values.get(cell.label, ()), *given]))
    for label in unreadable:
        known.values.pop(label, None)
    return problems


def _says_none(field: Field, text: str) -> bool:
    if text.casefold() in map(str.casefold, field.choices):
        return False
    has_no_end = field.type in ("date", "duration") and field.name != "EDATE" and bool(_OPEN_ENDED.search(text))
    return has_no_end or text.casefold() in _NONE


def _normalised(field: Field, cell: _Cell, text: str, conventions: _Conventions) -> str:
    """What is particular to spreadsheets comes first: day numbers, a unit in the heading, a decimal comma."""
    if field.type == "date" and _DAY_NUMBER.fullmatch(text):
        return (_EXCEL_EPOCH + timedelta(int(text))).isoformat()
    if field.type == "date":
        text = _COMPACT_DATE.sub(r"\1-\2-\3", text)
    elif field.type == "duration" and not parse_duration(text) and (unit := term_unit(cell.heading)):
        text = f"{text} {unit}"
    elif field.type in ("money", "number") and isinstance(cell.content, str) and could_be_thousands(text):
        if not conventions.decimal_comma:
            raise ValueError(f"“{text}” may have a decimal point or a thousands point. Write it without grouping.")
        text = text.replace(".", "")
    elif field.type == "choice" and not field.choices:
        return text  # The register supplies the choices.
    value = normalise(field, text, conventions.date_order)
    return text if field.type == "money" else value.value
