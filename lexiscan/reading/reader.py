"""Read a file of any supported format. Each format's libraries are imported only when a file needs them."""

from lexiscan.reading import settings
from lexiscan.reading.detection import FileFormat, identify
from lexiscan.reading.document import Document, Page
from lexiscan.reading.errors import ReadError
from lexiscan.reading.omissions import omit_dead_text
from lexiscan.reading.paged import OnPage, PageSource, read_pages
from lexiscan.reading.sentences import split_sentences
from lexiscan.reading.tables import make_tables


def read(data: bytes, name: str, *, ocr_threads: int | None = None, on_page: OnPage | None = None) -> Document:
    """Read one file, or raise ReadError. `on_page(done, total)` reports progress, and may raise to stop the read."""
    if not data:
        raise ReadError("The file is empty.")
    settings.FILE_SIZE.check(len(data) / settings.MEGABYTE, "The file is")
    on_page = on_page or (lambda done, total: None)
    kind = identify(data, name)
    content = _open_pages(data, kind) or _read_flowing(data, kind, on_page)
    if isinstance(content, Document):
        if not content.text:
            raise ReadError("The file is empty: it holds no text.")
        on_page(1, 1)
    else:
        content = read_pages(content, ocr_threads or settings.usable_cores(), on_page)
    document = omit_dead_text(content)
    document.sentences = split_sentences(document.text)
    return document


def pages_to_ocr(data: bytes, name: str) -> int:
    """Estimate cheaply how many pages will need OCR. A file that cannot be read needs none."""
    try:
        source = _open_pages(data, identify(data, name))
        return source.count_scans() if source else 0
    except Exception:
        return 0


def _open_pages(data: bytes, kind: FileFormat) -> PageSource | None:
    if kind == FileFormat.PDF:
        from lexiscan.reading.formats.pdf import PdfPages

        return PdfPages(data)
    if kind == FileFormat.IMAGE:
        from lexiscan.reading.formats.images import ImagePages

        return ImagePages([data])
    return None


def _read_flowing(data: bytes, kind: FileFormat, on_page: OnPage) -> PageSource | Document:
    if kind == FileFormat.TEXT:
        from lexiscan.reading.formats.plain import decode, unwrap

        return unwrap(decode(data))
    from lexiscan.reading.formats.blocks import write_blocks
    from lexiscan.reading.formats.flowing import read_blocks
    from lexiscan.reading.formats.pasted import PastedPictures

    pictures = PastedPictures(lambda: on_page(0, 1))
    try:
        blocks, scans = read_blocks(data, kind)
        text, grids = write_blocks(blocks, pictures.read)
    except RecursionError as error:
        raise ReadError("The file's tables are nested too deeply to be read. Print it to PDF and add that.") from error
    if scans:
        from lexiscan.reading.formats.images import ImagePages

        return ImagePages(scans)
    page = Page(1, 0, len(text), pictures.confidence is not None, pictures.confidence)
    return Document(text, [], [page], pictures.warnings, tables=make_tables(text, grids))
