"""Show a page that was read: its picture, turned so that the text is upright, and where each word stands on it."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lexiscan.reading.boxes import PageMap
from lexiscan.reading.detection import FileFormat, identify
from lexiscan.reading.errors import ReadError
from lexiscan.reading.lines import Line, Matrix, transform
from lexiscan.reading.pdf_files import PDF_LOCK, open_with_attachments
from lexiscan.reading.word_boxes import PdfWords

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000
WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class PageView:
    """A page as the viewer lays it out."""

    width: float
    height: float
    words: list[list[float]]
    """Each is `[start, end, x0, y0, x1, y1]`, with its box in the same points as the width and the height."""


def page_view(data: bytes, name: str, text: str, page_map: PageMap, index: int) -> PageView:
    """Return the size of a page and the place of each of its words."""
    with PDF_LOCK:
        width, height, _ = _open_page(data, name, index)
        turns = _turns(page_map)
        upright: Matrix = (
            (1, 0, 0, 1, 0, 0),
            (0, -1, 1, 0, 0, width),
            (-1, 0, 0, -1, width, height),
            (0, 1, -1, 0, height, 0),
        )[turns]
        look_up = PdfWords(lambda: data)
        lines: dict[int, Any] = {}

        def once_a_line(index: int, to_display: Matrix, line: Line, shown: str) -> Any:
            if id(line) not in lines:
                lines[id(line)] = look_up(index, to_display, line, shown)
            return lines[id(line)]

        words = [
            [*word.span(), *(round(edge, 1) for edge in transform((x0, y0, x1, y1), upright))]
            for start, end in zip(page_map.starts, page_map.ends, strict=True)
            for word in WORD.finditer(text, start, end)
            for x0, y0, x1, y1 in page_map.boxes(text, *word.span(), index, once_a_line)
        ]
    return PageView(height, width, words) if turns % 2 else PageView(width, height, words)


def page_picture(data: bytes, name: str, page_map: PageMap, index: int) -> bytes:
    """Draw a page, upright, as a JPEG."""
    with PDF_LOCK:
        picture = _open_page(data, name, index)[2]()
    packed = io.BytesIO()
    picture.rotate(90 * _turns(page_map), expand=True).save(packed, "JPEG", quality=85)
    return packed.getvalue()


def _turns(page_map: PageMap) -> int:
    """Return how many quarter turns to the left make the page's lines run from left to right."""
    across, down = page_map.to_display[:2]
    return round(math.atan2(down, across) / (math.pi / 2)) % 4


def _open_page(data: bytes, name: str, index: int) -> tuple[float, float, Callable[[], "Image"]]:
    """Return the width and the height in points, and what draws the page."""
    kind = identify(data, name)
    try:
        return _pdf_page(data, index) if kind == FileFormat.PDF else _picture_page(data, kind, index)
    except ReadError:
        raise
    except Exception as error:  # a damaged page can raise nearly anything
        raise ReadError(f"Page {index + 1} is damaged and cannot be shown.") from error


def _pdf_page(data: bytes, index: int) -> tuple[float, float, Callable[[], "Image"]]:
    import pymupdf
    from PIL import Image

    from lexiscan.reading import settings

    pdf = open_with_attachments(data)
    page = pdf[index]
    for image in page.get_images():
        settings.PIXELS.check(image[2] * image[3] / 1e6, "The page's picture is")

    def draw() -> Image.Image:
        scale = LONGEST_SIDE / max(page.rect.width, page.rect.height)
        pixmap = pdf[index].get_pixmap(matrix=pymupdf.Matrix(scale, scale))
        pymupdf.TOOLS.store_shrink(100)  # or MuPDF keeps every decoded scan
        return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples)

    return page.rect.width, page.rect.height, draw


def _picture_page(data: bytes, kind: FileFormat, index: int) -> tuple[float, float, Callable[[], "Image"]]:
    from PIL import Image

    from lexiscan.reading.formats.flowing import read_blocks
    from lexiscan.reading.formats.images import ImagePages

    files = [data] if kind == FileFormat.IMAGE else read_blocks(data, kind)[1]
    picture = ImagePages(files).picture(index)
    height, width = (side * picture.to_display[0] for side in picture.grey.shape)

    def draw() -> Image.Image:
        image = Image.fromarray(picture.grey)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return image

    return width, height, draw
