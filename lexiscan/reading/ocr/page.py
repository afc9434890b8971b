"""Read the picture of one page."""

import math
from statistics import median

from lexiscan.reading.characters import clean
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.lines import Line, Sheet, compose, group_rows, invert, join_words
from lexiscan.reading.ocr.cleanup import P, Cleaned, clean_page
from lexiscan.reading.ocr.engine import AUTOMATIC_LAYOUT, ONE_BLOCK, Word, recognise
from lexiscan.reading.ocr.picture import Picture
from lexiscan.reading.ocr.repair import repair_figures

NO_WORDS = "it has marks on it, but no words could be made out"


def read_picture(picture: Picture) -> Sheet:
    page = clean_page(picture)
    if not page:
        return Sheet([], 0)
    try:
        lines = recognise(page.picture.grey, P.get("psm", ONE_BLOCK))
    except ReadError as error:
        return Sheet([], 0, failure=str(error))
    return _sheet(lines, page)


def _confidence(lines: list[list[Word]]) -> float:
    letters = sum(len(word.text) for line in lines for word in line)
    return sum(word.confidence * len(word.text) for line in lines for word in line) / letters if letters else 0.0


def _sheet(lines: list[list[Word]], page: Cleaned) -> Sheet:
    to_display = page.picture.to_display
    scale = math.hypot(*to_display[:2])
    cells = []
    for line in lines:
        top, bottom = median(w.y0 for w in line), median(w.y1 for w in line)
        top, bottom = bottom - 1.2 * page.letter_height, bottom + 0.35 * page.letter_height
        words = [Line(clean(w.text), w.x0 * scale, top * scale, w.x1 * scale, bottom * scale) for w in line]
        cells += join_words([w for w in words if w.text], 1.2 * (bottom - top) * scale)
    for cell in cells:
        cell.text = repair_figures(cell.text)
    to_display = compose(invert((scale, 0, 0, scale, 0, 0)), to_display)
    return Sheet(group_rows(cells), len(page.picture.grey) * scale, to_display, True, round(_confidence(lines), 3))
