"""Take the lines of one page from a PDF's text layer."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any

import pymupdf

from lexiscan.reading.characters import clean, clean_line, symbol_text
from lexiscan.reading.formats.pdf_marks import (
    Found,
    find_borders,
    find_dead_areas,
    find_footnote_marks,
    find_vectors,
    find_white_text,
    tick_fields,
    with_tick_boxes,
    without_dead_letters,
)
from lexiscan.reading.layout.ruled import gather_ruled_rows
from lexiscan.reading.lines import (
    IDENTITY,
    Line,
    Matrix,
    PageLayout,
    TextRow,
    compose,
    group_rows,
    invert,
    join_words,
    make_row,
    transform,
)
from lexiscan.reading.word_boxes import TEXT_FLAGS, index_words, page_rotation, words_between

_WITH_VECTORS = TEXT_FLAGS | pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_LAZY_VECTORS
_RIGHTWARDS = (1.0, 0.0)
_MONOSPACED = 8
_TYPED_CELL = re.compile(r"\S+(?:\s{1,4}\S+)*")
_BLANK_OR_NOT = re.compile(r"_+|[^_]+")


@dataclass
class TextLayer:
    """The typed text of one page."""

    layout: PageLayout
    text_page: pymupdf.TextPage
    # The layout's lines that are not drawn, which some earlier OCR laid over a scan.
    hidden: list[Line]
    # Some line is mostly glyphs that its font gives no letters for.
    unmapped: bool


def read_text_layer(page: pymupdf.Page, *, has_pictures: bool, is_form: bool = False) -> TextLayer:
    """Return the page's rows, turned upright."""
    text_page = page.get_textpage(flags=_WITH_VECTORS)
    blocks = text_page.extractDICT()["blocks"]
    found = [line for block in blocks for line in block.get("lines", ())]
    vectors = find_vectors(page, blocks)
    for number, line in enumerate(found):
        line["number"] = number
    crossing: list[Any] = []
    to_upright = IDENTITY
    to_display = page_rotation(page)
    if [line for line in found if line["dir"] != _RIGHTWARDS]:
        found, crossing, to_upright = _turn_upright(found, page)
        to_display = compose(invert(to_upright), to_display)
        _turn([*vectors, *(span for line in found for span in line["spans"])], to_upright)
    _drop_dead_text(page, text_page, found, vectors, to_upright, to_display)
    lines, hidden = _lines(found)
    fields = [(transform(box, to_upright), is_on) for box, is_on in tick_fields(page)] if is_form else []
    lines = with_tick_boxes(lines, vectors, fields)
    if hidden and (has_pictures or not lines):
        lines += not_covered(hidden, lines)
    rows = group_rows(lines)
    words = cache(partial(index_words, text_page, to_upright))
    rows = [_untangle(row, words()) if len(row.cells) > 1 and _is_tangled(row) else row for row in rows]
    if len(vectors) > 1:
        rows = gather_ruled_rows(rows, find_borders(vectors), lambda line, x: _split_line(line, x, words()))
    asides = [make_row([line]) for line in _lines(crossing, split=False)[0]]
    height = abs(transform(tuple(page.rect), invert(to_display))[3]) if to_display is not IDENTITY else page.rect.height
    unmapped = any(text.count("\ufffd") > 4 for text in [row.text for row in rows if "\ufffd" in row.text])
    return TextLayer(PageLayout(rows, height, to_display, asides=asides), text_page, hidden, unmapped)


def _drop_dead_text(
    page: pymupdf.Page,
    text_page: pymupdf.TextPage,
    found: list[Found],
    vectors: list[Found],
    to_upright: Matrix,
    to_display: Matrix,
) -> None:
    """Rewrite the lines that have struck-out or white words or footnote marks."""
    spans = [span for line in found for span in line["spans"]]
    marks = find_footnote_marks(spans)
    white = find_white_text(spans, page, to_display)
    dead = find_dead_areas(spans, vectors) + [(span["origin"][1], span["bbox"][0], span["bbox"][2]) for span in white]
    if not dead and not marks:
        return
    shown = {id(mark): text for mark, text in marks}
    baselines = {baseline for baseline, _, _ in dead}
    lettered = [line for block in text_page.extractRAWDICT()["blocks"] for line in block.get("lines", ())]
    for line in found:
        if not any(id(span) in shown or span["origin"][1] in baselines for span in line["spans"]):
            continue
        for span, twin in zip(line["spans"], lettered[line["number"]]["spans"], strict=False):
            _turn(twin["chars"], to_upright)
            replaced = shown.get(id(span))
            span["chars"] = twin["chars"] if replaced is None else [{"c": c, "bbox": span["bbox"]} for c in replaced]
        text, edges = without_dead_letters(line, dead)
        if text != (printed := "".join(span["text"] for span in line["spans"])):
            live = " ".join(text.split())
            is_cut_off = bool(edges) and len(printed) > 45 and edges[-1][1] < line["bbox"][2] - 15
            line |= {"word_edges": edges, "goes_on": is_cut_off and live[-1] not in ".:;"}
            line["spans"] = [line["spans"][0] | {"text": live}]


def _turn(items: list[Found], to_upright: Matrix) -> None:
    for item in items if to_upright != IDENTITY else ():
        item["bbox"] = transform(item["bbox"], to_upright)
        if "origin" in item:
            item["origin"] = transform(item["origin"] * 2, to_upright)[:2]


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
        first = spans[0]
        if len(spans) > 1:
            raw = "".join([_shown(span) if len(span["text"]) < 5 else span["text"] for span in spans])
        elif len(raw := first["text"]) < 5:
            raw = _shown(first)
        if not (text := clean_line(raw)):
            continue
        x0, y0, x1, y1 = line["bbox"]
        if split and 0 < y1 - y0 < first["size"]:  # the font understates its height
            baseline = first["origin"][1]
            scale = first["size"] / (y1 - y0)
            y0, y1 = baseline + (y0 - baseline) * scale, baseline + (y1 - baseline) * scale
            line["bbox"] = x0, y0, x1, y1
        target = lines if first["alpha"] else hidden
        if split and len(raw) - len(text) > 3:
            target += _typed_cells(raw, line)
        else:
            target.append(Line(text, x0, y0, x1, y1, line.get("word_edges"), None, line.get("goes_on", False)))
    return lines, hidden


def _shown(span: Found) -> str:
    """Return the text of a short span, which may be a tick or a box in a symbol font."""
    if span["font"] == "ZapfDingbats" and span["text"] in ("3", "4", "8", "✓", "✔"):
        return "☑"
    return symbol_text(span["text"], span["font"])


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


def _split_line(line: Line, x: float, index: dict[int, list[Any]]) -> list[Line]:
    """Part a line between the two words that stand on either side of x, if there are such."""
    texts = line.text.split()
    middle = (line.y0 + line.y1) / 2
    near = sorted(word[:3:2] for word in words_between(index, middle - 2, middle + 2))
    edges = line.word_edges or [edge for edge in near if line.x0 - 1 < edge[0] and edge[1] < line.x1 + 1]
    count = sum(right < x + 1.5 for _, right in edges)
    if len(edges) != len(texts) or not 0 < count < len(texts) or edges[count][0] < x - 1.5:
        return [line]
    halves = (texts[:count], edges[:count]), (texts[count:], edges[count:])
    return [Line(" ".join(words), ends[0][0], line.y0, ends[-1][1], line.y1, ends) for words, ends in halves]


def _is_tangled(row: TextRow) -> bool:
    """Lines overlap where a blank was filled in, a superscript was drawn late, or text was drawn twice."""
    return any(right.x0 < left.x1 - 3 for left, right in pairwise(row.cells))


def _untangle(row: TextRow, index: dict[int, list[Any]]) -> TextRow:
    """Rebuild a row word by word, from left to right."""
    middles = [(cell.y0 + cell.y1) / 2 for cell in row.cells]
    height = row.y1 - row.y0
    reach = 0.25 * height
    pieces = []
    # A line that was rewritten has its own words: the page's would bring back what was dropped from it.
    whole = [cell for cell in row.cells if not cell.word_edges]
    found = [
        (x0, x1, word)
        for x0, _, x1, _, word, *_ in words_between(index, min(middles) - reach, max(middles) + reach)
        if len(whole) == len(row.cells) or any(cell.x0 - 1 < x0 and x1 < cell.x1 + 1 for cell in whole)
    ]
    found += [
        (*edges, word) for c in row.cells for edges, word in zip(c.word_edges or (), c.text.split(), strict=False)
    ]
    for x0, x1, word in found:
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


def _without_scraps(row: TextRow) -> TextRow:
    """Leave two texts printed over each other whole, but drop bits of a line that were drawn a second time."""
    host = max(row.cells, key=lambda cell: len(cell.text))

    def is_scrap(cell: Line) -> bool:
        letters = iter(host.text)
        return host.x0 <= cell.x0 and cell.x1 <= host.x1 + 1 and all(letter in letters for letter in cell.text)

    return make_row([cell for cell in row.cells if cell is host or not is_scrap(cell)])
