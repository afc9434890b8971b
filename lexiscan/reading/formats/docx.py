"""Read a Word document as it would look with every tracked change accepted."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from lexiscan.reading import settings
from lexiscan.reading.characters import clean
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.blocks import Table, join_lines, table_lines
from lexiscan.reading.formats.docx_numbering import Numbering, W, value
from lexiscan.reading.layout.furniture import PAGE_NUMBER

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": _RELATION[1:-1].encode(),
}
_LEFT_OUT = frozenset(W + tag for tag in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "sectPr")) | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy, for old programs
}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "cr": "\n", W + "noBreakHyphen": "-"}
_ON = ("1", "true", "on")
_LARGE_PICTURE = 15 * 914_400**2  # square inches, in Word's units
_DAMAGE = (etree.LxmlError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, OSError)


def read_docx(data: bytes) -> tuple[str, list[bytes]]:
    """Return the text, and the pictures that are large enough to be scanned pages."""
    try:
        package = _Package(data)
        body = package.xml(package.main)
        numbering = Numbering(package.first("numbering"), package.first("styles"))
        lines = _Story(numbering).lines(body)
        lines += _notes(package, body, numbering)
        pictures = _large_pictures(package, body)
        if not lines:
            return "", pictures
        headers, footers = (_margins(package, kind, numbering) for kind in ("header", "footer"))
        return join_lines(headers + lines + footers), pictures
    except _DAMAGE as error:
        raise ReadError("The Word document is damaged. Ask for a new copy.") from error


class _Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._xml_bytes = self._picture_bytes = 0
        self.main = next((path for kind, path in self._relations("").values() if kind == "officeDocument"), "")
        self.relations = self._relations(self.main)

    def _relations(self, part: str) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", name + ".rels")
        return {
            entry.get("Id"): (
                entry.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, entry.get("Target", ""))).lstrip("/"),
            )
            for entry in (self.xml(listing) if listing in self._zip.NameToInfo else ())
            if entry.get("TargetMode") != "External"
        }

    def xml(self, path: str) -> Any:
        self._xml_bytes += self._zip.getinfo(path).file_size
        settings.TEXT_SIZE.check(self._xml_bytes / settings.MEGABYTE, "Unpacked, the document's text is")
        markup = self._read(path)
        for strict, usual in _STRICT_NAMESPACES.items():
            markup = markup.replace(strict, usual)
        return etree.fromstring(markup, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))

    def picture(self, path: str) -> bytes:
        self._picture_bytes += self._zip.getinfo(path).file_size
        settings.FILE_SIZE.check(self._picture_bytes / settings.MEGABYTE, "Unpacked, the document's pictures are")
        return self._read(path)

    def _read(self, path: str) -> bytes:
        with self._zip.open(path) as part:
            return part.read(self._zip.getinfo(path).file_size + 1)

    def parts(self, kind: str) -> Iterator[Any]:
        return (self.xml(path) for related, path in sorted(self.relations.values()) if related == kind)

    def first(self, kind: str) -> Any:
        return next(self.parts(kind), None)


class _Story:
    """Gathers the lines of the body, a table cell, a text box or a note."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._lines: list[str] = []
        self._open: list[str] = []
        self._boxed: list[str] = []

    def lines(self, root: Any) -> list[str]:
        for block in _descendants(root, "p", "tbl", "altChunk"):
            if block.tag == W + "altChunk":
                raise ReadError("The Word document has parts in another format. Open it in Word and save it again.")
            if block.tag == W + "tbl":
                self._end_paragraph("")
                self._lines += table_lines(self._table(block))
                continue
            self._read_runs(block)
            properties = block.find(W + "pPr")
            # A paragraph whose mark was deleted runs on into the next, and takes no number.
            if not any(value(properties, "rPr", change) for change in ("del", "moveFrom")):
                self._end_paragraph(self._numbering.next_label(properties))
        self._end_paragraph("")
        return self._lines

    def _end_paragraph(self, label: str) -> None:
        if (text := "".join(self._open)).strip():
            self._lines += filter(None, map(clean, f"{label} {text.strip()}".split("\n")))
        self._lines += self._boxed
        self._open, self._boxed = [], []

    def _read_runs(self, parent: Any) -> None:
        for element in parent:
            tag = element.tag
            if tag == W + "t":
                self._open.append((element.text or "").replace("\n", " "))
            elif tag in _CHARACTERS:
                self._open.append(_CHARACTERS[tag])
            elif tag == W + "br":
                self._open.append("\n" if element.get(W + "type", "textWrapping") == "textWrapping" else " ")
            elif tag == W + "sym":
                self._open.append(chr(0xF000 | int(element.get(W + "char", "B7"), 16) & 0xFF))
            elif tag == W + "checkBox":
                self._open.append("☒" if (value(element, "checked") or value(element, "default")) in _ON else "☐")
            elif tag == W + "ddList":
                choices = [entry.get(W + "val", "") for entry in element.iterchildren(W + "listEntry")]
                self._open += choices[int(value(element, "result") or 0) :][:1]
            elif tag == W + "txbxContent":
                self._boxed += _Story(self._numbering).lines(element)
            elif tag not in _LEFT_OUT and not (tag == W + "r" and value(element, "rPr", "vanish") in _ON):
                self._read_runs(element)

    def _table(self, table: Any) -> Table:
        rows: Table = []
        for row in _descendants(table, "tr"):
            if not value(row, "trPr", "del"):
                rows.append([])
                for cell in _descendants(row, "tc"):
                    span = min(int(value(cell, "tcPr", "gridSpan") or 1), 64)
                    rows[-1] += [_Story(self._numbering).lines(cell)] + [[]] * (span - 1)
        return rows


def _descendants(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the nearest descendants of these kinds, through content controls and accepted insertions."""
    for element in parent:
        if str(element.tag).removeprefix(W) in tags:
            yield element
        elif element.tag not in _LEFT_OUT:
            yield from _descendants(element, *tags)


def _notes(package: _Package, body: Any, numbering: Numbering) -> list[str]:
    lines = []
    for kind in ("footnote", "endnote"):
        if (notes := package.first(kind + "s")) is not None:
            cited = {mark.get(W + "id") for mark in _descendants(body, kind + "Reference")}
            lines += [line for note in notes if note.get(W + "id") in cited for line in _Story(numbering).lines(note)]
    return lines


def _margins(package: _Package, kind: str, numbering: Numbering) -> list[str]:
    """Return each line of the headers, or of the footers, once."""
    lines = dict.fromkeys(line for part in package.parts(kind) for line in _Story(numbering).lines(part))
    return [line for line in lines if not PAGE_NUMBER.fullmatch(line) and line.lower() not in ("page", "page of")]


def _large_pictures(package: _Package, body: Any) -> list[bytes]:
    pictures = []
    for drawing in body.iter(W + "drawing"):
        extent, blip = drawing.find(".//{*}extent"), drawing.find(".//{*}blip")
        if extent is None or blip is None or int(extent.get("cx", 0)) * int(extent.get("cy", 0)) < _LARGE_PICTURE:
            continue
        if related := package.relations.get(blip.get(_RELATION + "embed")):
            pictures.append(package.picture(related[1]))
    return pictures
