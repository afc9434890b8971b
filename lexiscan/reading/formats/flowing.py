"""Read the formats that have no pages: Word, HTML and what LibreOffice converts."""

from functools import partial

from lexiscan.reading.detection import FileFormat, identify
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.blocks import Block, has_text
from lexiscan.reading.formats.html import read_html, read_web_archive
from lexiscan.reading.formats.plain import decode, unwrap

_DEEPEST_EMBEDDING = 3


def read_blocks(data: bytes, kind: FileFormat, depth: int = 0) -> tuple[list[Block], list[bytes]]:
    """Return a file's paragraphs, tables and pictures; or, if it is nothing but pasted scans, those scans."""
    match kind:
        case FileFormat.HTML:
            return read_html(data), []
        case FileFormat.MHTML:
            return read_web_archive(data), []
        case FileFormat.TEXT:
            return list(filter(None, unwrap(decode(data)).text.split("\n"))), []
        case FileFormat.DOC | FileFormat.RTF | FileFormat.ODT:
            from lexiscan.reading.formats.office import convert_to_docx

            return read_blocks(convert_to_docx(data, kind), FileFormat.DOCX, depth)
        case FileFormat.DOCX if depth <= _DEEPEST_EMBEDDING:
            from lexiscan.reading.formats.docx import read_docx

            blocks, scans = read_docx(data, partial(_embedded, depth=depth + 1))
            return ([], scans) if scans and not depth and not has_text(blocks) else (blocks, [])
    raise ReadError("The Word document has a part that cannot be read. Open it in Word and save it again.")


def _embedded(data: bytes, name: str, depth: int) -> list[Block]:
    """Read a part in another format, which Word would convert on opening the document."""
    kind = identify(data, "part.html" if name.lower().endswith((".htm", ".html", ".xhtml")) else "part")
    is_fragment = kind == FileFormat.TEXT and data.lstrip().startswith(b"<")
    return read_blocks(data, FileFormat.HTML if is_fragment else kind, depth)[0]
