"""Writing records to a file or to standard output."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, Literal, get_args

from lexiscan.output.table import CLAUSE_COLUMNS, FEE_COLUMNS, Cell, Row, clause_rows, fee_rows, record_row, table
from lexiscan.record import Record

Format = Literal["jsonl", "csv", "xlsx", "fees-csv"]
FORMATS: tuple[Format, ...] = get_args(Format)

_STARTS_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_CELL = 32_767
_CUT_SHORT = " […cut at the cell's limit]"
_EXACT_DIGITS = 15
_WIDE = ("file", "title", "parties", "roles", "jurisdiction", "venue", "amounts", "amounts_by_purpose", "warnings")
_WIDTHS = dict.fromkeys((*_WIDE, "topic", "item", "heading", "verified", "review_reasons"), 40) | {"passage": 120}


def write_records(
    records: Iterable[Any], format: Format, output: Path | None, *, row_of: Callable[[Any], Row] = record_row
) -> None:
    """Write to `output`, or to standard output. If `records` stops with an error, those before it are kept."""
    if format not in FORMATS:
        raise ValueError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
    remaining = iter(records)
    # A run that cannot even start must not empty an earlier run's file.
    records = chain(list(islice(remaining, 1)), remaining)
    with output.open("wb") if output else nullcontext(sys.stdout.buffer) as stream:
        if format == "jsonl":
            for record in records:
                stream.write(json.dumps(record.to_dict()).encode() + b"\n")
                stream.flush()
            return
        rows: list[Row] = []
        clauses: list[list[Cell]] = [list(CLAUSE_COLUMNS)]
        fees: list[list[Cell]] = [list(FEE_COLUMNS)]
        try:
            for record in records:
                rows.append(row_of(record))
                if isinstance(record, Record):
                    ids = [rows[-1]["id"]] if "id" in rows[-1] else []  # two files may share a name
                    clauses += ([*cells, *ids] for cells in clause_rows(record))
                    fees += ([*cells, *ids] for cells in fee_rows(record))
        finally:
            if rows and "id" in rows[0]:
                clauses[0].append("id")
                fees[0].append("id")
            if format == "xlsx":
                more = {title: lines for title, lines in (("Clauses", clauses), ("Fees", fees)) if len(lines) > 1}
                _write_xlsx({"Contracts": table(rows), **more}, stream)
            else:
                # Excel reads a file as UTF-8 only after a byte order mark, which a pipe has no use for.
                encoding = "utf-8-sig" if output else "utf-8"
                lines = fees if format == "fees-csv" else table(rows)
                stream.write("".join(map(csv_line, lines)).encode(encoding, "backslashreplace"))
            stream.flush()


def csv_line(cells: Iterable[Cell]) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons cannot start a cell in the middle of a value.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_csv_cell, cells))
    return text.getvalue()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and _STARTS_FORMULA.match(cell) else cell


def _write_xlsx(sheets: dict[str, Iterable[list[Cell]]], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for title, lines in sheets.items():
        sheet = workbook.create_sheet(title)
        for row_number, cells in enumerate(lines, 1):
            for column_number, content in enumerate(map(xlsx_cell, cells), 1):
                cell = sheet.cell(row_number, column_number, content)
                if isinstance(content, str):
                    cell.data_type = "s"  # openpyxl takes text that starts with "=" for a formula.
        for heading in sheet[1]:
            heading.font = Font(bold=True)
            width = _WIDTHS.get(heading.value, max(14, len(heading.value) + 4))
            sheet.column_dimensions[heading.column_letter].width = width
            if heading.value == "passage":
                for cell in sheet[heading.column_letter]:
                    cell.alignment = Alignment(wrap_text=True)
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = sheet.dimensions
    workbook.save(stream)


def xml_text(text: str) -> str:
    """Put a space for each character that an Office file cannot hold."""
    return _NOT_XML.sub(" ", text)


def xlsx_cell(cell: Cell) -> Cell:
    if isinstance(cell, Decimal) and len(cell.normalize().as_tuple().digits) > _EXACT_DIGITS:
        return str(cell)
    if not isinstance(cell, str):
        return cell
    text = xml_text(cell)
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - len(_CUT_SHORT)] + _CUT_SHORT
