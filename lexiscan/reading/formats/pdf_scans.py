"""Render a PDF page for OCR, and reconcile what OCR finds with the page's text layer."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pymupdf
from rapidfuzz import fuzz

from lexiscan.reading import settings
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.pdf_text import TextLayer
from lexiscan.reading.lines import Line, Matrix, PageLayout, TextRow, compose, group_rows, invert, make_row, transform
from lexiscan.reading.ocr.page import NO_WORDS, read_illustration, read_picture
from lexiscan.reading.ocr.picture import MOST_WORKING_PIXELS, Picture

_USUAL_DPI = 300
_TRUSTED_OCR = 0.75
_LEAST_SCAN_PIXELS = 1_300_000  # a page at 120 dpi


def plan_ocr(page: pymupdf.Page, layer: TextLayer, *, garbled: bool, among_typed: bool) -> Callable[[], PageLayout]:
    """Do now what needs MuPDF, which is not for threads, and return the rest of the work."""
    layout = layer.layout
    read = read_illustration if among_typed and _is_illustrated(page) else read_picture
    try:
        picture = _render(page, without_text=not garbled and bool(layout.rows or layout.asides))
    except ReadError as refusal:
        failure = str(refusal)
        return lambda: replace(layout, rows=[] if garbled else layout.rows, failure=failure)
    if garbled:
        return lambda: _better_of(layer, read_picture(picture))
    return lambda: _merge(layer, read(picture))


def _is_illustrated(page: pymupdf.Page) -> bool:
    """Say whether the page's pictures are too small, or too coarse, to be the scan of a page."""
    pictures = page.get_image_info()
    share = sum(pymupdf.Rect(info["bbox"]).get_area() for info in pictures) / page.rect.get_area()
    is_coarse = sum(info["width"] * info["height"] for info in pictures) < _LEAST_SCAN_PIXELS
    return bool(0.04 < share < (0.85 if is_coarse else 0.4))


def _render(page: pymupdf.Page, *, without_text: bool) -> Picture:
    """Render at the scan's own resolution, so that its pixels are resampled only once, when it is straightened."""
    for image in page.get_images():
        settings.PIXELS.check(image[2] * image[3] / 1e6, "its picture is")
    dpi = float(_USUAL_DPI)
    if pictures := [info for info in page.get_image_info() if pymupdf.Rect(info["bbox"]).get_area() > 0]:
        largest = max(pictures, key=lambda info: pymupdf.Rect(info["bbox"]).get_area())
        own = 72 * math.sqrt(largest["width"] * largest["height"] / pymupdf.Rect(largest["bbox"]).get_area())
        # Compressing scanners lay sharp letters over a coarse background.
        if len(pictures) == 1 and own < 1.4 * _USUAL_DPI and (own > 140 or largest["width"] > 1100):
            dpi = own
    dpi = min(dpi, 72 * math.sqrt(MOST_WORKING_PIXELS / page.rect.get_area()))
    if without_text:
        _erase_text(page)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(dpi / 72, dpi / 72), colorspace=pymupdf.csGRAY)
    pymupdf.TOOLS.store_shrink(100)  # or MuPDF keeps every decoded scan
    grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    return Picture(grey, (72 / dpi, 0, 0, 72 / dpi, 0, 0))


def _erase_text(page: pymupdf.Page) -> None:
    """Take stamps and watermarks off our copy of the page, so that OCR sees the words beneath them."""
    page.add_redact_annot(page.rect * page.derotation_matrix, fill=(), cross_out=False)
    page.apply_redactions(images=pymupdf.mupdf.PDF_REDACT_IMAGE_NONE, graphics=pymupdf.mupdf.PDF_REDACT_LINE_ART_NONE)


def _text(rows: list[TextRow]) -> str:
    return " ".join(row.text for row in rows)


def _better_of(layer: TextLayer, scan: PageLayout) -> PageLayout:
    """Keep an odd-looking text layer if OCR sees the same, or if it is in a script that OCR cannot read."""
    typed, seen = _text(layer.layout.rows), _text(scan.rows)
    letters = [letter for letter in typed if letter.isalpha()]
    foreign = sum(letter > "\u036f" for letter in letters) > len(letters) / 2
    if not layer.unmapped and foreign and (scan.confidence or 0) < _TRUSTED_OCR:
        return layer.layout
    long_rows = [row.text for row in layer.layout.rows if len(row.text) > 15] or [typed]
    if not layer.unmapped and all(fuzz.partial_ratio(row, seen) > 60 for row in long_rows):
        return layer.layout
    if not scan.rows and not scan.failure:
        scan.failure = "its text is garbled"
    return scan


def _merge(layer: TextLayer, scan: PageLayout) -> PageLayout:
    """Join typed text, such as a stamp, to the scanned text on the same page. No word is taken twice."""
    typed = layer.layout
    if not scan.rows:
        # A photograph or a seal beside typed text is no fault of the page.
        is_whole = len(_text(typed.rows)) > 300 and scan.failure == NO_WORDS
        return replace(typed, failure=typed.failure or (None if is_whole else scan.failure))
    if layer.hidden and fuzz.ratio(_text(typed.rows), _text(scan.rows)) > 97:
        return typed
    hidden = set(map(id, layer.hidden))
    lines = [cell for row in typed.rows for cell in row.cells if id(cell) not in hidden]
    to_scan = compose(typed.to_display, invert(scan.to_display))
    moved = [_move(line, to_scan) for line in lines]
    seen = [cell for row in scan.rows for cell in row.cells]
    new = [line for line in seen if not any(_repeats(line, other) for other in moved)]
    if not new:
        return typed
    if to_scan[0] < 0.9:  # the stamp is upright but the scan under it was not
        merged = replace(scan, rows=group_rows(new), asides=[make_row([line]) for line in moved])
    elif len(_text(typed.rows)) > len(_text(scan.rows)):
        rows = group_rows(lines + [_move(line, invert(to_scan)) for line in new])
        return replace(typed, rows=rows, ocr=True, confidence=scan.confidence, had_struck_words=scan.had_struck_words)
    else:
        merged = replace(scan, rows=group_rows(new + moved))
    merged.asides = merged.asides + [make_row([_move(row.cells[0], to_scan)]) for row in typed.asides]
    merged.failure = typed.failure
    return merged


def _move(line: Line, matrix: Matrix) -> Line:
    """Carry a line into another frame. Under a slight turn it keeps its height, to stay within its row."""
    x0, y0, x1, y1 = transform((line.x0, line.y0, line.x1, line.y1), matrix)
    if abs(matrix[0]) > 0.9:
        middle, half = (y0 + y1) / 2, (line.y1 - line.y0) / 2
        y0, y1 = middle - half, middle + half
    edges = line.word_edges and [(left + x0 - line.x0, right + x0 - line.x0) for left, right in line.word_edges]
    return Line(line.text, x0, y0, x1, y1, edges)


def _repeats(seen: Line, typed: Line) -> bool:
    overlaps = seen.x0 < typed.x1 and typed.x0 < seen.x1 and seen.y0 < typed.y1 and typed.y0 < seen.y1
    return overlaps and len(seen.text) < 1.5 * len(typed.text) + 3 and fuzz.partial_ratio(seen.text, typed.text) > 70
