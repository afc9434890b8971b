"""Read a file of any supported kind. Each format's libraries are imported only when a file needs them."""

from lexiscan.reading import settings
from lexiscan.reading.document import Document, Page, ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.kinds import Kind, identify
from lexiscan.reading.paged import OnPage, Pages, read_pages
from lexiscan.reading.sentences import split_sentences


def read(data: bytes, name: str, *, ocr_threads: int | None = None, on_page: OnPage | None = None) -> Document:
    """Read one file, or raise ReadError. `on_page(done, total)` reports progress, and may raise to stop the read."""
    if not data:
        raise ReadError("The file is empty.")
    settings.FILE_SIZE.check(len(data) / settings.MEGABYTE, "The file is")
    content = _open(data, identify(data, name))
    if not isinstance(content, Document):
        return read_pages(content, ocr_threads or settings.usable_cores(), on_page)
    if on_page:
        on_page(1, 1)
    return content


def pages_to_ocr(data: bytes, name: str) -> int:
    """Estimate cheaply how many pages will need OCR. A file that cannot be read needs none."""
    try:
        kind = identify(data, name)
        content = _open(data, kind) if kind in (Kind.PDF, Kind.IMAGE) else None
        return 0 if content is None or isinstance(content, Document) else content.count_scans()
    except Exception:
        return 0


def _open(data: bytes, kind: Kind) -> Pages | Document:
    match kind:
        case Kind.PDF:
            from lexiscan.reading.formats.pdf import PdfPages

            return PdfPages(data)
        case Kind.IMAGE:
            from lexiscan.reading.formats.images import ImagePages

            return ImagePages([data])
        case Kind.TEXT:
            from lexiscan.reading.formats.plain import decode, unwrap

            return _without_pages(unwrap(decode(data)), [])
        case Kind.HTML:
            from lexiscan.reading.formats.html import read_html

            return _without_pages(read_html(data), [])
        case Kind.DOCX:
            return _open_docx(data)
        case _:
            from lexiscan.reading.formats.office import convert_to_docx

            return _open_docx(convert_to_docx(data, kind))


def _open_docx(data: bytes) -> Pages | Document:
    from lexiscan.reading.formats.docx import read_docx

    text, pictures = read_docx(data)
    if pictures and not text:  # scans pasted into an empty document
        from lexiscan.reading.formats.images import ImagePages

        return ImagePages(pictures)
    message = "The document holds large pictures, whose words were not read. Save it as a PDF to have them read."
    return _without_pages(text, [ReadWarning("pictures_not_read", message)] if pictures else [])


def _without_pages(text: str, warnings: list[ReadWarning]) -> Document:
    if not text:
        raise ReadError("The file is empty: it holds no text.")
    return Document(text, split_sentences(text), [Page(1, 0, len(text))], warnings)
