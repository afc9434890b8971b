"""Take the lines of one page from a PDF's text layer."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pymupdf

from lexiscan.reading.characters import clean, clean_line
from lexiscan.reading.layout.lines import (
    IDENTITY,
    Line,
    Matrix,
    Row,
    Sheet,
    compose,
    group_rows,
    invert,
    join_words,
    make_row,
    transform,
)

TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_RIGHTWARDS = (1.0, 0.0)
_MONOSPACED = 8
_TYPED_CELL = re.compile(r"\S+(?:\s{1,4}\S+)*")
_BLANK_OR_NOT = re.compile(r"_+|[^_]+")


@dataclass
class TextLayer:
    sheet: Sheet
    text_page: pymupdf.TextPage
    # The sheet's lines that are not drawn, which some earlier OCR laid over a scan.
    hidden: list[Line]
    # Some line is mostly glyphs that its font gives no letters for.
    unmapped: bool


def page_rotation(page: pymupdf.Page) -> Matrix:
    if not page.rotation:
        return IDENTITY
    turn = page.rotation_matrix
    return turn.a, turn.b, turn.c, turn.d, turn.e, turn.f


def read_text_layer(page: pymupdf.Page, *, has_pictures: bool) -> TextLayer:
    """Return the page's rows, turned upright."""
    text_page = page.get_textpage(flags=TEXT_FLAGS)
    found = [line for block in text_page.extractDICT()["blocks"] for line in block.get("lines", ())]
    crossing: list[Any] = []
    to_upright = IDENTITY
    to_display = page_rotation(page)
    if [line for line in found if line["dir"] != _RIGHTWARDS]:
        found, crossing, to_upright = _turn_upright(found, page)
        to_display = compose(invert(to_upright), to_display)
    lines, hidden = _lines(found)
    if hidden and (has_pictures or not lines):
        lines += not_covered(hidden, lines)
    rows = group_rows(lines)
    if tangled := [index for index, row in enumerate(rows) if len(row.cells) > 1 and _is_tangled(row)]:
        words = index_words(text_page, to_upright)
        for index in tangled:
            rows[index] = _untangle(rows[index], words)
    asides = [make_row([line]) for line in _lines(crossing, split=False)[0]]
    height = abs(transform(tuple(page.rect), invert(to_display))[3]) if to_display is not IDENTITY else page.rect.height
    unmapped = any(text.count("\ufffd") > 4 for text in [row.text for row in rows if "\ufffd" in row.text])
    return TextLayer(Sheet(rows, height, to_display, asides=asides), text_page, hidden, unmapped)


def index_words(text_page: pymupdf.TextPage, to_upright: Matrix) -> dict[int, list[Any]]:
    """Return a page's words as (x0, y0, x1, y1, text, ...), filed by the height of their middles."""
    words = text_page.extractWORDS()
    if to_upright != IDENTITY:
        words = [(*transform(word[:4], to_upright), *word[4:]) for word in words]
    index = defaultdict(list)
    for word in words:
        index[int(word[1] + word[3]) // 2].append(word)
    return index


def words_between(words: dict[int, list[Any]], y0: float, y1: float) -> list[Any]:
    return [word for y in range(int(y0), min(int(y1), int(y0) + 200) + 1) for word in words.get(y, ())]


def not_covered(lines: list[Line], covers: list[Line]) -> list[Line]:
    """Return those of `lines` whose middle lies in none of `covers`."""
    by_height = defaultdict(list)
    for cover in covers:
        for y in range(int(cover.y0), min(int(cover.y1), int(cover.y0) + 200) + 1):
            by_height[y].append(cover)
    return [
        line
        for line in lines
        if not any(c.x0 <= (line.x0 + line.x1) / 2 <= c.x1 for c in by_height.get(int(line.y0 + line.y1) // 2, ()))
    ]


def _turn_upright(found: list[Any], page: pymupdf.Page) -> tuple[list[Any], list[Any], Matrix]:
    """Turn the page so that most of its text runs rightwards. Slanting text, a watermark, is left out."""
    letters: Counter[tuple[int, int]] = Counter()
    square = [line for line in found if max(map(abs, line["dir"])) > 0.98]
    for line in square:
        line["dir"] = round(line["dir"][0]), round(line["dir"][1])
        letters[line["dir"]] += sum(len(span["text"]) for span in line["spans"])
    cos, sin = letters.most_common(1)[0][0] if letters else (1, 0)
    x0, y0, _, _ = transform(tuple(page.rect * page.derotation_matrix), (cos, -sin, sin, cos, 0, 0))
    to_upright: Matrix = (cos, -sin, sin, cos, -x0, -y0)
    for line in square:
        line["bbox"] = transform(line["bbox"], to_upright)
    main = [line for line in square if line["dir"] == (cos, sin)]
    return main, [line for line in square if line["dir"] != (cos, sin)], to_upright


def _lines(found: list[Any], *, split: bool = True) -> tuple[list[Line], list[Line]]:
    """Return the lines that are drawn, and those that are there but invisible."""
    lines: list[Line] = []
    hidden: list[Line] = []
    for line in found:
        spans = line["spans"]
        if len(spans) == 1:
            main = spans[0]
            raw = main["text"]
            if main["font"] == "ZapfDingbats" and raw in ("3", "4", "8", "✓", "✔"):
                raw = "☑"
        else:
            raw = "".join([span["text"] for span in spans])
        if not (text := clean_line(raw)):
            continue
        target = lines if spans[0]["alpha"] else hidden
        if split and len(raw) - len(text) > 3:
            target += _typed_cells(raw, line)
        else:
            target.append(Line(text, *line["bbox"]))
    return lines, hidden


def _typed_cells(raw: str, line: dict[str, Any]) -> list[Line]:
    """Part a line where its author lined up columns with the space bar. The edges are estimates."""
    x0, y0, x1, y1 = line["bbox"]
    space = 1.0 if line["spans"][0]["flags"] & _MONOSPACED else 0.55
    cells = [(match.start(), match.end(), clean_line(match[0])) for match in _TYPED_CELL.finditer(raw)]
    inked = sum(end - start for start, end, _ in cells)
    unit = (x1 - x0) / (inked + space * (len(raw) - inked))
    lines, done = [], 0
    for start, end, text in cells:
        left = x0 + (start - done) * space * unit
        x0, done = left + (end - start) * unit, end
        if text:
            lines.append(Line(text, left, y0, x0, y1))
    return lines


def _is_tangled(row: Row) -> bool:
    """Lines overlap where a blank was filled in, a superscript was drawn late, or text was drawn twice."""
    return any(right.x0 < left.x1 - 3 for left, right in pairwise(row.cells))


def _untangle(row: Row, index: dict[int, list[Any]]) -> Row:
    """Rebuild a row word by word, from left to right."""
    middles = [(cell.y0 + cell.y1) / 2 for cell in row.cells]
    height = row.y1 - row.y0
    reach = 0.25 * height
    pieces = []
    for x0, _, x1, _, word, *_ in words_between(index, min(middles) - reach, max(middles) + reach):
        unit = (x1 - x0) / len(word)
        for match in _BLANK_OR_NOT.finditer(word):
            if (text := clean(match[0])) and any(text in cell.text for cell in row.cells):
                pieces.append(Line(text, x0 + unit * match.start(), row.y0, x0 + unit * match.end(), row.y1))
    words: list[Line] = []
    collisions = 0
    for piece in sorted((piece for piece in pieces if piece.text[0] != "_"), key=lambda piece: piece.x0):
        last = words[-1] if words else None
        if last and piece.text == last.text and piece.x0 < (last.x0 + last.x1) / 2:
            continue
        if last and piece.x0 < last.x1 - 0.5 * height:
            collisions += 1
        if last and (abs(piece.x0 - last.x1) < 0.1 * height or piece.text[0] in ",.;)"):
            last.text, last.x1 = last.text + piece.text, piece.x1
        else:
            words.append(piece)
    blanks = [piece.x1 - piece.x0 for piece in pieces if piece.text[0] == "_"]
    lines = join_words(words, max([height, *blanks]))
    return make_row(lines) if lines and collisions < 3 else _without_scraps(row)


def _without_scraps(row: Row) -> Row:
    """Leave two texts printed over each other whole, but drop bits of a line that were drawn a second time."""
    host = max(row.cells, key=lambda cell: len(cell.text))

    def is_scrap(cell: Line) -> bool:
        letters = iter(host.text)
        return host.x0 <= cell.x0 and cell.x1 <= host.x1 + 1 and all(letter in letters for letter in cell.text)

    return make_row([cell for cell in row.cells if cell is host or not is_scrap(cell)])
