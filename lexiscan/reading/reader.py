"""Read a file of any supported kind."""

from collections.abc import Callable

from lexiscan.reading.boxes import PageMap
from lexiscan.reading.characters import clean
from lexiscan.reading.document import Document, Page
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.lines import IDENTITY, Line
from lexiscan.reading.sentences import split_sentences


def read(
    data: bytes, name: str, *, ocr_threads: int | None = None, on_page: Callable[[int, int], None] | None = None
) -> Document:
    if not data:
        raise ReadError("The file is empty.")
    if not data.startswith(b"%PDF"):
        text = "\n".join(filter(None, map(clean, data.decode("utf-8-sig", "replace").split("\n\n"))))
        return Document(text, split_sentences(text), [Page(1, 0, len(text))])
    import pymupdf

    try:
        pdf = pymupdf.open(stream=data)
    except RuntimeError as error:
        raise ReadError("The PDF is damaged.") from error
    text, pages, maps = "", [], []
    for page in pdf:
        start, page_map = len(text), PageMap(IDENTITY, [], [], [])
        blocks = page.get_text("blocks", flags=0)
        scanned = not blocks
        if scanned:
            import pytesseract

            found = pytesseract.image_to_string(page.get_pixmap(dpi=300).pil_image())
            blocks = [(*page.rect, block) for block in found.split("\n\n")]
        for x0, y0, x1, y1, block, *_ in blocks:
            if block := clean(block):
                page_map.starts.append(len(text))
                page_map.ends.append(len(text) + len(block))
                page_map.lines.append(Line(block, x0, y0, x1, y1))
                text += block + "\n"
        pages.append(Page(len(pages) + 1, start, len(text), scanned))
        maps.append(page_map)
        if on_page:
            on_page(len(pages), len(pdf))
    return Document(text, split_sentences(text), pages, [], maps)


def pages_to_ocr(data: bytes, name: str) -> int:
    import pymupdf

    try:
        return sum(not page.get_fonts() for page in pymupdf.open(stream=data, filetype="pdf"))
    except Exception:
        return 0
