"""The rows of a CSV, XLSX or JSON Lines file."""

import csv
import io
import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from lexiscan.reading import ReadError
from lexiscan.reading.formats.plain import decode

LARGEST_REGISTER = 200 * 2**20
"""In bytes, and for a workbook once unpacked."""

Row = tuple[int, list[Any]]
"""A line number and the cells."""


class RegisterError(ValueError):
    """A register cannot be read. The message names the line, the value and the fix."""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except ReadError as error:
        raise RegisterError(str(error)) from error


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise RegisterError(f"Line {number} is not JSON. Put one object on each line.") from error
            if not isinstance(row, dict):
                raise RegisterError(f"Line {number} is not a JSON object. Put one object on each line.")
            yield number, row


def csv_readings(path: Path) -> Iterator[Iterator[Row]]:
    """The file's rows under each separator. The caller knows the right one by its header."""
    text = read_text(path)
    return (_csv_rows(text, separator) for separator in ",;\t|")


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise RegisterError(f"Line {line} cannot be read ({error}). Look for an unclosed quote.") from error


def sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    """Each worksheet's name and rows."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_REGISTER:
                raise RegisterError(f"The workbook unpacks to over {LARGEST_REGISTER >> 20} MB. Split it.")
        workbook = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()
            yield sheet.title, [(line, list(map(_as_shown, row))) for line, row in enumerate(sheet.iter_rows(), 1)]
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise RegisterError(
            "The file is damaged, has a password or is not a workbook. Save it again as XLSX."
        ) from error


def _as_shown(cell: Any) -> Any:
    """A workbook stores 7.5% as 0.075."""
    is_percentage = isinstance(cell.value, int | float) and cell.number_format.endswith("%")
    return f"{Decimal(repr(cell.value)) * 100:f}%" if is_percentage else cell.value
