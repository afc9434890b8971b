"""Writing records to a file or to standard output."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from lexiscan.output.table import Cell, Row, record_row, table
from lexiscan.record import Record

Format = Literal["jsonl", "csv", "xlsx"]
FORMATS: tuple[Format, ...] = get_args(Format)

_STARTS_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_CELL = 32_767
_CUT_SHORT = " […cut at the cell's limit]"
_EXACT_DIGITS = 15


def write_records(records: Iterable[Record], format: Format, output: Path | None) -> None:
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
        try:
            for record in records:
                rows.append(record_row(record))
        finally:
            if format == "xlsx":
                _write_xlsx(rows, stream)
            else:
                # Excel reads a file as UTF-8 only after a byte order mark, which a pipe has no use for.
                _write_csv(rows, stream, "utf-8-sig" if output else "utf-8")
            stream.flush()


def _write_csv(rows: list[Row], stream: BinaryIO, encoding: str) -> None:
    text = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons cannot start a cell in the middle of a value.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_csv_cell, cells) for cells in table(rows))
    stream.write(text.getvalue().encode(encoding, "backslashreplace"))


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and _STARTS_FORMULA.match(cell) else cell


def _write_xlsx(rows: list[Row], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title = "Contracts"
    for row_number, cells in enumerate(table(rows), 1):
        for column_number, content in enumerate(map(_xlsx_cell, cells), 1):
            cell = sheet.cell(row_number, column_number, content)
            if isinstance(content, str):
                cell.data_type = "s"  # openpyxl takes text that starts with "=" for a formula.
    for heading in sheet[1]:
        heading.font = Font(bold=True)
        wide = heading.value in ("file", "parties", "jurisdiction", "amounts", "warnings")
        sheet.column_dimensions[heading.column_letter].width = 40 if wide else max(14, len(heading.value) + 4)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    workbook.save(stream)


def _xlsx_cell(cell: Cell) -> Cell:
    if isinstance(cell, Decimal) and len(cell.normalize().as_tuple().digits) > _EXACT_DIGITS:
        return str(cell)
    if not isinstance(cell, str):
        return cell
    text = _NOT_XML.sub(" ", cell)
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - len(_CUT_SHORT)] + _CUT_SHORT
