"""Read a Word document as it would look with every tracked change accepted."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree

from lexiscan.reading import settings
from lexiscan.reading.characters import clean, raised_text, symbol_text
from lexiscan.reading.cues import PAGE_NUMBER
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.blocks import Block, BlockTable, has_text, write_blocks
from lexiscan.reading.formats.docx_numbering import Numbering
from lexiscan.reading.formats.docx_styles import ON, Styles, W, value

# Reads an embedded file, given its bytes and its name.
ChunkReader = Callable[[bytes, str], list[Block]]

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": _RELATION[1:-1].encode(),
}
_LEFT_OUT = frozenset(W + tag for tag in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "sectPr")) | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy, for old programs
}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "cr": "\n", W + "noBreakHyphen": "-"}
_INCH = 914_400  # in Word's units
_UNITS_AN_INCH = {"in": 1, "pt": 72, "px": 96, "cm": 2.54, "mm": 25.4}
_OLD_SIZE = re.compile(r"(?<![\w-])(?:width|height):\s?(\d{1,5}(?:\.\d{1,9})?)(in|pt|px|cm|mm)")
# In square inches: a scanned page, and the least that a pasted clause takes.
_PAGE_PICTURE = 15
_SMALLEST_PICTURE = 2
_DAMAGE = (etree.LxmlError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, OSError)


def read_docx(data: bytes, read_chunk: ChunkReader) -> tuple[list[Block], list[bytes]]:
    """Return the document's blocks, and those of its pictures that are large enough to be scanned pages."""
    try:
        package = _Package(data)
        body = package.xml(package.main)
        styles = Styles(package.first("styles"))
        is_on_white = next(body.iter(W + "background", W + "framePr", W + "pict", "{*}anchor"), None) is None
        context = _Context(package, styles, Numbering(package.first("numbering"), styles), read_chunk, is_on_white)
        blocks = _Story(context).blocks(body) + _notes(context, body)
        if not has_text(blocks):
            drawings = _descendants(body, "drawing", "pict")
            return blocks, [scan for drawing in drawings for scan in _picture(package, drawing, _PAGE_PICTURE)]
        return [*_margins(context, "header"), *blocks, *_margins(context, "footer")], []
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
        markup = self.chunk(path)
        for strict, usual in _STRICT_NAMESPACES.items():
            markup = markup.replace(strict, usual)
        return etree.fromstring(markup, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))

    def picture(self, path: str) -> bytes:
        self._picture_bytes += self._zip.getinfo(path).file_size
        settings.FILE_SIZE.check(self._picture_bytes / settings.MEGABYTE, "Unpacked, the document's pictures are")
        return self._read(path)

    def chunk(self, path: str) -> bytes:
        self._xml_bytes += self._zip.getinfo(path).file_size
        settings.TEXT_SIZE.check(self._xml_bytes / settings.MEGABYTE, "Unpacked, the document's text is")
        return self._read(path)

    def _read(self, path: str) -> bytes:
        with self._zip.open(path) as part:
            return part.read(self._zip.getinfo(path).file_size + 1)

    def parts(self, kind: str) -> Iterator[Any]:
        return (self.xml(path) for related, path in sorted(self.relations.values()) if related == kind)

    def first(self, kind: str) -> Any:
        return next(self.parts(kind), None)


@dataclass(frozen=True)
class _Context:
    package: _Package
    styles: Styles
    numbering: Numbering
    read_chunk: ChunkReader
    # No shape or page colour could lie behind the text.
    is_on_white: bool


class _Story:
    """Gathers the blocks of the body, a table cell, a text box or a note."""

    def __init__(self, context: _Context, *, is_body: bool = True) -> None:
        self._context = context
        self._is_body = is_body
        self._blocks: list[Block] = []
        self._open: list[str] = []
        self._raised: set[int] = set()
        self._floating: list[Block] = []
        self._paragraph: Any = None
        self._style: str | None = None

    def blocks(self, root: Any) -> list[Block]:
        for block in _descendants(root, "p", "tbl", "altChunk"):
            if block.tag == W + "p":
                self._read_paragraph(block)
                continue
            self._end_paragraph("")
            if block.tag == W + "tbl":
                self._blocks.append(self._table(block))
            else:
                path = self._context.package.relations[block.get(_RELATION + "id")][1]
                self._blocks += self._context.read_chunk(self._context.package.chunk(path), path)
        self._end_paragraph("")
        return self._blocks

    def _read_paragraph(self, paragraph: Any) -> None:
        properties = paragraph.find(W + "pPr")
        self._paragraph = paragraph
        self._style = value(properties, "pStyle")
        self._read_runs(paragraph, "")
        # A paragraph whose mark was deleted runs on into the next, and takes no number.
        if not any(value(properties, "rPr", change) for change in ("del", "moveFrom")):
            self._end_paragraph(self._context.numbering.next_label(properties))

    def _end_paragraph(self, label: str) -> None:
        pieces = self._open
        for index in sorted(self._raised):
            before = "".join(pieces[max(index - 6, 0) : index])
            pieces[index] = raised_text(before, pieces[index], "".join(pieces[index + 1 : index + 2]))
        if (text := "".join(pieces)).strip():
            self._blocks += filter(None, map(clean, f"{label} {text.strip()}".split("\n")))
        self._blocks += self._floating
        self._open = []
        self._raised = set()
        self._floating = []

    def _read_runs(self, parent: Any, font: str) -> None:
        for element in parent:
            tag = element.tag
            if tag == W + "r":
                self._read_run(element)
            elif tag == W + "t":
                self._open.append(symbol_text(element.text or "", font).replace("\n", " "))
            elif tag in _CHARACTERS:
                self._open.append(_CHARACTERS[tag])
            elif tag == W + "br":
                self._open.append("\n" if element.get(W + "type", "textWrapping") == "textWrapping" else " ")
            elif tag == W + "sym":
                symbol = chr(0xF000 | int(element.get(W + "char", "B7"), 16) & 0xFF)
                self._open.append(symbol_text(symbol, element.get(W + "font", "")))
            elif tag == W + "checkBox":
                self._open.append("☒" if (value(element, "checked") or value(element, "default")) in ON else "☐")
            elif tag == W + "ddList":
                choices = [entry.get(W + "val", "") for entry in element.iterchildren(W + "listEntry")]
                self._open += choices[int(value(element, "result") or 0) :][:1]
            elif tag == W + "txbxContent":
                self._floating += _Story(self._context, is_body=self._is_body).blocks(element)
            elif tag not in _LEFT_OUT:
                if self._is_body and tag in (W + "drawing", W + "pict"):
                    self._floating += _picture(self._context.package, element, _SMALLEST_PICTURE)
                self._read_runs(element, font)

    def _read_run(self, run: Any) -> None:
        looks = self._context.styles.run_format(run, self._style)
        if any(looks.get(name) in ON for name in ("strike", "dstrike", "vanish")) or self._is_white(looks):
            return
        first = len(self._open)
        self._read_runs(run, looks.get("font", ""))
        position = looks.get("position", "")
        if looks.get("vertAlign") == "superscript" or (position.isdecimal() and int(position) >= 6):
            first -= first - 1 in self._raised  # Word may cut one mark into several runs
            self._open[first:] = ["".join(self._open[first:])]
            self._raised.add(first)

    def _is_white(self, looks: dict[str, str]) -> bool:
        """Say whether a run is white on white."""
        if looks.get("color", "").upper() != "FFFFFF" or "highlight" in looks or not self._context.is_on_white:
            return False
        styles = self._context.styles.ancestry(self._style)
        styles += [
            s for r in self._paragraph.iter(W + "rStyle") for s in self._context.styles.ancestry(r.get(W + "val"))
        ]
        is_shaded = any(each.find(f".//{W}shd") is not None for each in (self._paragraph, *styles))
        return self._is_body and not is_shaded and next(self._paragraph.iterancestors(W + "tc"), None) is None

    def _table(self, table: Any) -> BlockTable:
        rows: list[list[list[Block]]] = []
        for row in _descendants(table, "tr"):
            if value(row, "trPr", "del"):
                continue
            cells: list[list[Block]] = [[]] * min(int(value(row, "trPr", "gridBefore") or 0), 64)
            for cell in _descendants(row, "tc"):
                blocks = _Story(self._context, is_body=self._is_body).blocks(cell)
                is_merged = value(cell, "tcPr", "vMerge") in ("1", "continue")
                if is_merged and not blocks and rows and len(cells) < len(rows[-1]):
                    blocks = rows[-1][len(cells)]
                cells += [blocks] * max(min(int(value(cell, "tcPr", "gridSpan") or 1), 64), 1)
            rows.append(cells)
        return BlockTable(rows)


def _descendants(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the nearest descendants of these kinds, through content controls and accepted insertions."""
    for element in parent:
        if str(element.tag).removeprefix(W) in tags:
            yield element
        elif element.tag not in _LEFT_OUT:
            yield from _descendants(element, *tags)


def _notes(context: _Context, body: Any) -> list[Block]:
    blocks: list[Block] = []
    for kind in ("footnote", "endnote"):
        if (notes := context.package.first(kind + "s")) is not None:
            cited = {mark.get(W + "id") for mark in _descendants(body, kind + "Reference")}
            for note in notes:
                blocks += _Story(context, is_body=False).blocks(note) if note.get(W + "id") in cited else ()
    return blocks


def _margins(context: _Context, kind: str) -> list[str]:
    """Return each line of the headers, or of the footers, once."""
    blocks = [block for part in context.package.parts(kind) for block in _Story(context, is_body=False).blocks(part)]
    lines = dict.fromkeys(filter(None, write_blocks(blocks, lambda picture: [])[0].split("\n")))
    return [line for line in lines if not PAGE_NUMBER.fullmatch(line) and line.lower() not in ("page", "page of")]


def _picture(package: _Package, drawing: Any, least: float) -> list[bytes]:
    """Return a drawing's picture if it has one of at least so many square inches."""
    if (image := next(drawing.iter("{*}blip", "{*}imagedata"), None)) is None:
        return []
    if (extent := drawing.find(".//{*}extent")) is not None:
        sides = [int(extent.get(side, 0)) / _INCH for side in ("cx", "cy")]
    else:
        sizes = _OLD_SIZE.findall(image.getparent().get("style", ""))
        sides = [float(size) / _UNITS_AN_INCH[unit] for size, unit in sizes]
    related = package.relations.get(image.get(_RELATION + "embed") or image.get(_RELATION + "id"))
    return [package.picture(related[1])] if related and len(sides) == 2 and sides[0] * sides[1] >= least else []
