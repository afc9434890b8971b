"""Opens a file of labels and tells its format from what it holds."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from bs4 import UnicodeDammit

from annotation.errors import RefusedError
from annotation.exchange.formats.conll import conll_texts, looks_like_conll
from annotation.exchange.formats.rows import is_labelled, labelled_text
from annotation.exchange.formats.texts import FormatError, LabelledText, line_of

LARGEST_FILE = 200 * 2**20
"""In bytes, and for a ZIP once unpacked."""
JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
ENDINGS_IN_ZIP = (*JSON_ENDINGS, ".conll")
_SPACE = re.compile(r"\s*")
_OPENS_JSON = re.compile(r'\s*(?:\[\s*[{\]]|\{\s*["}])(?![^\n]{0,40}\s(?:O|[BIESLU]-\w+)\r?\n)')
_STUDIO_HEADER = re.compile(r"(?=[^\r\n]*\bannotator\b)(?=[^\r\n]*\bannotation[_ ]id\b).*?([,;\t])", re.IGNORECASE)
"""Label Studio's CSV or TSV export, and the separator that it was saved with."""


class LabelFile(NamedTuple):
    """A file, or one member of a ZIP."""

    name: str
    content: str


def _refuse_large(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise RefusedError(f"{name} holds over {LARGEST_FILE >> 20} MB. Split it.")


def _decoded(name: str, data: bytes) -> LabelFile:
    content = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise RefusedError(f"{line_of(name, line)} holds a null character. Save the file as UTF-8 text.")
    if not content.strip():
        raise RefusedError(f"{name} is empty.")
    return LabelFile(name, content)


def parts_of(path: Path, name: str | None = None) -> list[LabelFile]:
    name = name or path.name
    try:
        _refuse_large(name, path.stat().st_size)
        if path.suffix.lower() != ".zip":
            return [_decoded(name, path.read_bytes())]
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(ENDINGS_IN_ZIP) and not member.filename.startswith("__MACOSX/")
            ]
            _refuse_large(name, sum(member.file_size for member in members))
            if not members:
                raise RefusedError(f"{name} holds no JSON, JSON Lines or CoNLL file.")
            return [_decoded(f"{name}/{member.filename}", archive.read(member)) for member in members]
    except OSError as error:
        raise RefusedError(f"{name} cannot be opened: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RefusedError(f"{name} is damaged or has a password. Unpack it and use the file inside.") from error


def is_json(name: str, content: str) -> bool:
    return name.lower().endswith(JSON_ENDINGS) or bool(_OPENS_JSON.match(content))


def is_conll(name: str, content: str) -> bool:
    """Whatever is in none of the other formats is read as CoNLL."""
    return not (is_json(name, content) or _STUDIO_HEADER.match(content[:5000]))


def _json_values(name: str, content: str) -> Iterator[tuple[str, Any]]:
    """The items of one array, or objects that follow each other, each with the line on which it starts."""
    decode, line, counted = json.JSONDecoder().raw_decode, 1, 0

    def skip(place: int) -> int:
        return _SPACE.match(content, place).end()  # type: ignore[union-attr]

    at = skip(0)
    in_array = content.startswith("[", at)
    at, number = skip(at + in_array), 0
    while at < len(content) and not (in_array and content[at] == "]"):
        line, counted, number = line + content.count("\n", counted, at), at, number + 1
        place = line_of(name, line) + (f" (entry {number})" if in_array else "")
        try:
            value, end = decode(content, at)
        except (ValueError, RecursionError) as error:
            raise RefusedError(f"{place} starts an entry that is not valid JSON: {error}.") from error
        yield place, value
        at = skip(end)
        at = skip(at + content.startswith(",", at))
    if content[at:].strip() != ("]" if in_array else ""):
        last = line_of(name, line + content.count("\n", counted, at))
        raise RefusedError(f"{last}: the JSON list is cut short, or something follows its end.")


def _table_rows(name: str, content: str, separator: str) -> Iterator[tuple[str, Any]]:
    """Label Studio's CSV is its JSON-MIN, with the lists of spans written as JSON in their cells."""
    if '"labels"' not in content:
        raise RefusedError(f"{name} is a Label Studio export, but none of its columns holds marks on a text.")
    csv.field_size_limit(LARGEST_FILE)
    rows = csv.DictReader(io.StringIO(content, newline=""), delimiter=separator)
    for row in rows:
        place = line_of(name, rows.line_num)
        cells: dict[str, Any] = {"_".join(key.lower().split()): cell for key, cell in row.items() if key and cell}
        for key, cell in cells.items():
            if key == "lead_time":
                with suppress(ValueError):
                    cells[key] = float(cell)
            elif key != "text" and cell.lstrip().startswith("[{"):
                cells[key] = [value for _, value in _json_values(f"{place}, column {key}", cell)]
        if str(cells.get("annotation_id", "")).strip():
            yield place, cells


def labelled_texts(parts: Sequence[LabelFile]) -> Iterator[LabelledText]:
    """The texts of a file in any of the formats, with their answers."""
    for name, content in parts:
        if is_json(name, content):
            rows = _json_values(name, content)
        elif header := _STUDIO_HEADER.match(content[:5000]):
            rows = _table_rows(name, content, header[1])
        else:
            yield from conll_texts(name, content)
            continue
        # doccano's ZIP has a file for each annotator.
        owner = PurePosixPath(name).stem if len(parts) > 1 and name.endswith(".jsonl") else ""
        for place, row in rows:
            try:
                text = labelled_text(place, row)
            except FormatError as error:
                raise RefusedError(f"{place}: {error}") from error
            yield text._replace(answers=[one._replace(annotator=one.annotator or owner) for one in text.answers])


def is_register(path: Path, name: str) -> bool:
    """A register gives values for whole documents. It holds no text with marks on it."""
    ending = path.suffix.lower()
    if ending not in (".jsonl", ".ndjson", ".txt", ".tsv", ".csv"):
        return ending in (".xlsx", ".xlsm", ".xls")
    ((name, content),) = parts_of(path, name)
    if _STUDIO_HEADER.match(content[:5000]):
        return False
    if ending == ".csv":
        return True
    if is_json(name, content):
        first = next(_json_values(name, content), (name, None))[1]
        return isinstance(first, dict) and not is_labelled(first)
    lines = [line for line in content[:20_000].splitlines() if line.strip() and not line.startswith("#")]
    return not looks_like_conll(lines)
