"""Read the picture of one page."""

import math
from itertools import pairwise
from statistics import median

import numpy as np

from lexiscan.reading.errors import ReadError
from lexiscan.reading.lines import Box, Line, PageLayout, TextRow, compose, group_rows, invert, join_words, make_row
from lexiscan.reading.ocr.cleanup import Cleaned, clean_page, is_blank
from lexiscan.reading.ocr.engine import AUTOMATIC_LAYOUT, ONE_BLOCK, OcrWord, recognise
from lexiscan.reading.ocr.picture import Picture
from lexiscan.reading.ocr.repair import repair_figures, repair_words
from lexiscan.reading.ocr.strikes import drop_struck_words
from lexiscan.reading.ocr.survey import count_letters, has_columns_or_pictures

NO_WORDS = "it has marks on it, but no words could be made out"
_BULLET_LOOKALIKES = frozenset("¢©®«*e@°")
_DOUBTFUL = 0.65
_STRAY_MARKS = 25  # punch holes, staples and smudges leave a page blank


def read_picture(picture: Picture) -> PageLayout:
    """Clean a picture up, run OCR on it and lay its lines out."""
    if not (page := clean_page(picture)):
        return _wordless(picture, 0)
    try:
        lines = _recognise(page)
        if _confidence(lines) < _DOUBTFUL and (turns := _better_turn(page, _confidence(lines))):
            turned = clean_page(picture, turns) or page
            if _confidence(other := _recognise(turned)) > _confidence(lines):
                page, lines = turned, other
        lines += _overlooked(page, lines)
    except ReadError as error:
        return PageLayout([], 0, failure=str(error))
    layout = _layout([kept for line in lines if (kept := _without_noise(line, page.letter_height))], page)
    if not layout.rows or (page.letters <= _STRAY_MARKS and _confidence(lines) < 0.45):
        return _wordless(picture, page.letters)
    # Lines thrown away as noise count too: they may have been words.
    layout.confidence = round(_confidence(lines), 3)
    return layout


def read_illustration(picture: Picture) -> PageLayout:
    """Read a picture among typed pages, unless a sample shows a photograph or a diagram with nothing legible."""
    try:
        is_legible = any(map(_is_legible, _densest_patches(picture)))
    except ReadError as error:
        return PageLayout([], 0, failure=str(error))
    return read_picture(picture) if is_legible else PageLayout([], 0, failure=NO_WORDS)


def _densest_patches(picture: Picture) -> list[Picture]:
    """Return the two parts of a picture in which dark and light change most often, as they do in print."""
    parts = [part for band in np.array_split(picture.grey, 12) for part in np.array_split(band, 2, axis=1)]
    parts.sort(key=lambda part: -np.count_nonzero(np.diff(part[::2] < 160, axis=1)))
    return [Picture(np.ascontiguousarray(part), picture.to_display) for part in parts[:2]]


def _is_legible(patch: Picture) -> bool:
    cleaned = clean_page(patch)
    words = [word for line in recognise(cleaned.picture.grey, ONE_BLOCK) for word in line] if cleaned else []
    sure = [len(word.text) for word in words if word.confidence > 0.85 and len(word.text) > 2]
    return len(sure) > 1 and sum(sure) > 0.6 * sum(len(word.text) for word in words)


def _wordless(picture: Picture, letters: int) -> PageLayout:
    return PageLayout([], 0, failure=None if letters <= _STRAY_MARKS and is_blank(picture) else NO_WORDS)


def _recognise(page: Cleaned) -> list[list[OcrWord]]:
    """Tesseract's layout analysis drops short lines and table cells, so it is used only where it is needed."""
    needs_layout = has_columns_or_pictures(page.picture.grey, page.letter_height)
    lines = recognise(page.picture.grey, AUTOMATIC_LAYOUT if needs_layout else ONE_BLOCK)
    for first, *_ in lines:
        if first.text in ("©", "(©)") and first.x1 - first.x0 > 1.3 * page.letter_height:
            first.text, first.confidence = "(c)", max(first.confidence, 0.6)
    return lines


def _overlooked(page: Cleaned, lines: list[list[OcrWord]]) -> list[list[OcrWord]]:
    """Tesseract now and then passes over a whole line, such as a large title. Read again whatever it left."""
    rest, size = page.picture.grey.copy(), int(page.letter_height)
    for line in lines:
        _, top, _, bottom = _extent(line)
        for word in line:  # Tesseract's word boxes may be out by a few letters
            rest[max(top - size // 5, 0) : bottom + size // 5, max(word.x0 - 2 * size, 0) : word.x1 + 2 * size] = 255
    if not lines or count_letters(rest, page.letter_height) < 3:
        return []
    return [line for line in recognise(rest, ONE_BLOCK) if _confidence([line]) > 0.8]


def _better_turn(page: Cleaned, confidence: float) -> int:
    """Try a patch of a doubtful page the other three ways up. Return the quarter turns that read best, or 0."""
    grey, reach = page.picture.grey, int(16 * page.letter_height)
    ink = np.argwhere(grey[::4, ::4] < 128)
    if not len(ink):
        return 0
    y, x = 4 * ink[len(ink) // 2]
    patch = grey[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
    scores = {turns: _confidence(recognise(np.rot90(patch, turns), ONE_BLOCK)) for turns in (2, 1, 3)}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > max(confidence + 0.1, _DOUBTFUL) else 0


def _confidence(lines: list[list[OcrWord]]) -> float:
    letters = sum(len(word.text) for line in lines for word in line)
    return sum(word.confidence * len(word.text) for line in lines for word in line) / letters if letters else 0.0


def _without_noise(line: list[OcrWord], letter_height: float) -> list[OcrWord]:
    """Judge apart each run of words that stands by itself, since smudges in a margin join the nearest line."""
    runs = [line[:1]]
    for before, word in pairwise(line):
        if word.x0 - before.x1 > 3 * letter_height:
            runs.append([])
        runs[-1].append(word)
    return [word for run in runs if not _is_noise(run) for word in run]


def _is_noise(run: list[OcrWord]) -> bool:
    letters = "".join(letter for word in run for letter in word.text if letter.isalnum())
    best = max(word.confidence for word in run)
    if not letters:
        return len(run) < 3 and not (best > 0.6 and run[0].text[0] in "$€£%*•¢©®")
    if letters.isdigit() and len(letters) > 1:
        return False
    is_scrap = len(letters) < 3 and letters.isalpha() and run[-1].text[-1] not in ".)"
    return best < ((0.9 if letters.islower() else 0.6) if is_scrap else 0.3)


def _layout(lines: list[list[OcrWord]], page: Cleaned) -> PageLayout:
    scale = math.hypot(*page.picture.to_display[:2])
    cells = [cell for line in lines if not _runs_up(line) for cell in _cells(line, page, scale)]
    asides = [_aside(line, scale) for line in lines if _runs_up(line) and _confidence([line]) > 0.85]
    to_display = compose(invert((scale, 0, 0, scale, 0, 0)), page.picture.to_display)
    struck = sum(drop_struck_words(cell, page.strikes, scale) for cell in cells)
    rows = group_rows([cell for cell in cells if cell.text])
    height = len(page.picture.grey) * scale
    return PageLayout(rows, height, to_display, ocr=True, had_struck_words=struck > 0, asides=asides)


def _runs_up(line: list[OcrWord]) -> bool:
    """Tesseract's layout analysis also finds text that is printed up the margin."""
    x0, y0, x1, y1 = _extent(line)
    return y1 - y0 > 2 * (x1 - x0) and sum(len(word.text) for word in line) > 3


def _extent(line: list[OcrWord]) -> Box:
    return min(w.x0 for w in line), min(w.y0 for w in line), max(w.x1 for w in line), max(w.y1 for w in line)


def _aside(line: list[OcrWord], scale: float) -> TextRow:
    x0, y0, x1, y1 = (edge * scale for edge in _extent(line))
    return make_row([Line(" ".join(word.text for word in line), x0, y0, x1, y1)])


def _cells(line: list[OcrWord], page: Cleaned, scale: float) -> list[Line]:
    """Give a line the box that type would have, whichever letters happen to rise or hang in it."""
    size = page.letter_height
    if (tall := median(word.y1 - word.y0 for word in line)) > 2 * size:
        size = tall
    baseline = median(word.y1 - 0.28 * size * any(letter in "gjpqy(),;" for letter in word.text) for word in line)
    top, bottom = (baseline - 1.25 * size) * scale, (baseline + 0.35 * size) * scale
    repaired = repair_words(line, dusty=page.was_dusty)
    words = [Line(word.text, word.x0 * scale, top, word.x1 * scale, bottom) for word in repaired]
    if len(words) > 1 and words[0].text in _BULLET_LOOKALIKES and line[0].y1 < baseline - 0.05 * size:
        words[0].text = "•"
    cells = join_words(words, 0.9 * (bottom - top))
    for cell in cells:
        cell.text = repair_figures(cell.text)
    return cells
