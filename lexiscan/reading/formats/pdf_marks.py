"""Read what a PDF says by its looks: struck-out and invisible words, raised footnote marks and tick boxes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pymupdf

from lexiscan.reading.characters import FOOTNOTE_MARK, raised_text
from lexiscan.reading.lines import Box, Line, Matrix, transform

# One of MuPDF's lines, spans or vector blocks, with its boxes on the page turned upright.
Found = dict[str, Any]

_VECTOR = 3
_WHITE = 0xFFFFFF
_THICKEST_STRIKE = 4.0  # points, with the margin that MuPDF adds to a stroke
_CLOSING = ",.;:)"
_TICKS = frozenset("xX✓✔✗✘√☑")
_TICK_BOXES = (pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def find_vectors(page: pymupdf.Page, blocks: list[Found]) -> list[Found]:
    """Return what is drawn on a page. MuPDF's blocks give a slanting stroke a wide margin, so those are measured."""
    vectors = [block for block in blocks if block["type"] == _VECTOR]
    exact = [vector for vector in vectors if vector["isrect"] or not vector["stroked"]]
    if len(exact) < len(vectors):
        exact += [
            {"bbox": path["rect"], "isrect": False, "stroked": True, "color": 0, "alpha": 255}
            for path in page.get_cdrawings()
            if "s" in path["type"] and min(path.get("color") or (0,)) < 0.95 and not _is_upright(path["items"])
        ]
    return exact


def _is_upright(items: list[Any]) -> bool:
    """Say whether a path is made of rectangles, or is a frame of level and plumb lines."""
    is_level = (kind == "l" and (ends[0][0] == ends[1][0] or ends[0][1] == ends[1][1]) for kind, *ends in items)
    return all(item[0] in ("re", "qu") for item in items) or (len(items) > 1 and all(is_level))


def find_dead_areas(spans: list[Found], vectors: list[Found]) -> list[tuple[float, float, float]]:
    """Return (baseline, left, right) for each stretch of text that has a line through it."""
    rules = [
        _without_margin(box) if vector["stroked"] and vector["isrect"] else box
        for vector in vectors
        if (box := vector["bbox"])[3] - box[1] <= _THICKEST_STRIKE < box[2] - box[0] + 1 and _is_inked(vector)
    ]
    if not rules:
        return []
    spans = sorted(spans, key=lambda span: span["origin"][1])
    baselines = [span["origin"][1] for span in spans]
    areas = []
    for x0, y0, x1, y1 in rules:
        middle = (y0 + y1) / 2
        crossed = [
            span
            for span in spans[bisect_right(baselines, middle + 1) : bisect_left(baselines, middle + 20)]
            if 0.14 < (span["origin"][1] - middle) / (span["size"] or 1) < 0.5
            and span["bbox"][0] < x1
            and span["bbox"][2] > x0
            and y1 - y0 < 0.35 * span["size"] < x1 - x0 - 1  # a shorter one is a hyphen
        ]
        # A table's rule, or a blank that was typed over, reaches well beyond the words that it meets.
        covered = sum(min(span["bbox"][2], x1) - max(span["bbox"][0], x0) for span in crossed)
        if covered > 0.85 * (x1 - x0 - 2 * (y1 - y0)) and not _is_underline(spans, baselines, (x0, y0, x1, y1)):
            areas += [(span["origin"][1], x0, x1) for span in crossed]
    return areas


def _without_margin(stroke: Box) -> Box:
    x0, y0, x1, y1 = stroke
    return x0 + (y1 - y0) / 2, y0, x1 - (y1 - y0) / 2, y1


def find_borders(vectors: list[Found]) -> list[Box]:
    """Return the straight lines of a page, with each side of a frame as a line."""
    borders = []
    for vector in vectors:
        x0, y0, x1, y1 = box = vector["bbox"]
        if not vector["isrect"]:
            continue
        if min(x1 - x0, y1 - y0) < _THICKEST_STRIKE:
            borders.append(box)
        elif vector["stroked"]:
            borders += (x0, y0, x0 + 1, y1), (x1 - 1, y0, x1, y1), (x0, y0, x1, y0 + 1), (x0, y1 - 1, x1, y1)
    return borders


def _is_underline(spans: list[Found], baselines: list[float], rule: Box) -> bool:
    """Where two lines are printed over each other, the underline of one may run through the other."""
    x0, y0, x1, y1 = rule
    above = spans[bisect_left(baselines, y0 - 2.5) : bisect_right(baselines, y1)]
    return any(min(s["bbox"][2], x1) - max(s["bbox"][0], x0) > 0.5 * (x1 - x0) and s["text"].strip() for s in above)


def _is_inked(vector: Found) -> bool:
    return bool(vector["color"] != _WHITE and vector["alpha"] > 60)


def find_white_text(spans: list[Found], page: pymupdf.Page, to_display: Matrix) -> list[Found]:
    """Return the spans that are white on white."""
    white = [span for span in spans if span["color"] == _WHITE and span["alpha"] and span["text"].strip()]
    if not white:
        return []
    drawn = page.get_displaylist()
    shown = (drawn.get_pixmap(clip=transform(span["bbox"], to_display), alpha=False) for span in white)
    return [span for span, area in zip(white, shown, strict=True) if min(area.samples, default=0) > 250]


def find_footnote_marks(spans: list[Found]) -> list[tuple[Found, str]]:
    """Return each small, raised mark that follows a word or a figure, with what is to stand in its place."""
    marks = [span for span in spans if len(span["text"]) < 9 and FOOTNOTE_MARK.fullmatch(span["text"])]
    if not marks:
        return []
    spans = sorted(spans, key=lambda span: span["origin"][1])
    baselines = [span["origin"][1] for span in spans]
    found = []
    for mark in marks:
        x0, baseline, size = mark["bbox"][0], mark["origin"][1], mark["size"]
        beside = spans[bisect_left(baselines, baseline + 0.2 * size) : bisect_right(baselines, baseline + 0.95 * size)]
        for host in beside:
            if size < 0.88 * host["size"] and host["bbox"][0] < x0 < host["bbox"][2] + 0.35 * host["size"]:
                ending = mark["bbox"][2]
                after = next((s["text"] for s in beside if abs(s["bbox"][0] - ending) < 2 and s["text"].strip()), "")
                shown = raised_text(host["text"], mark["text"], after)
                if shown != mark["text"] and shown != " " + mark["text"]:
                    found.append((mark, shown))
                if not shown and after[:1] in tuple(_CLOSING):  # a mark that was drawn late leaves a space behind
                    found += [(s, "") for s in beside if s["text"] == " " and abs(s["bbox"][0] - x0) < 2]
                break
    return found


def without_dead_letters(line: Found, dead: list[tuple[float, float, float]]) -> tuple[str, list[tuple[float, float]]]:
    """Return the text and the word edges of a line that is given letter by letter, without those in the areas."""
    letters: list[tuple[str, float, float]] = []
    after_gap = False
    for span in line["spans"]:
        areas = [(left, right) for baseline, left, right in dead if abs(baseline - span["origin"][1]) < 0.1]
        for letter in span["chars"]:
            x0, _, x1, _ = letter["bbox"]
            if not letter["c"].isspace() and any(left < (x0 + x1) / 2 < right for left, right in areas):
                after_gap = True
                continue
            while after_gap and letter["c"] in _CLOSING and letters and letters[-1][0].isspace():
                letters.pop()
            letters.append((letter["c"], x0, x1))
            after_gap = after_gap and letter["c"].isspace()
    text = "".join(letter for letter, _, _ in letters)
    words = list(re.finditer(r"\S+", text))
    return text, [(letters[word.start()][1], letters[word.end() - 1][2]) for word in words]


def with_tick_boxes(lines: list[Line], vectors: list[Found], fields: list[tuple[Box, bool]]) -> list[Line]:
    """Add "☐" or "☒" for each box that is a form field, and for those that are drawn if one of them is ticked."""
    squares = {
        vector["bbox"]: False
        for vector in vectors
        if vector["isrect"] and vector["stroked"] and _is_square(vector["bbox"]) and _is_inked(vector)
    }
    if not fields and not 1 < len(squares) < 500:
        return lines
    ticks = [line for line in lines if line.text in _TICKS]
    marks = [(line.x0, line.y0, line.x1, line.y1) for line in ticks]
    marks += [
        v["bbox"]
        for v in vectors
        if not v["isrect"] and _is_inked(v) and 2 < v["bbox"][2] - v["bbox"][0] < 30 and v["bbox"][3] - v["bbox"][1] > 2
    ]
    boxes = [(box, any(_holds(box, mark) for mark in marks)) for box in squares if _is_beside(box, lines)]
    boxes = [drawn for drawn in boxes if not any(_holds(box, drawn[0]) for box, _ in fields)]
    boxes = fields + (boxes if len(boxes) > 1 and any(is_ticked for _, is_ticked in boxes) else [])
    inside = {id(line) for line in ticks if any(_holds(box, (line.x0, line.y0, line.x1, line.y1)) for box, _ in boxes)}
    kept = [line for line in lines if id(line) not in inside]
    return kept + [Line("☒" if is_ticked else "☐", *box) for box, is_ticked in boxes]


def tick_fields(page: pymupdf.Page) -> Iterator[tuple[Box, bool]]:
    """Yield the place of each tick box and radio button of a form, and whether it is on."""
    for field in page.widgets(_TICK_BOXES):
        kind, state = page.parent.xref_get_key(field.xref, "AS")
        yield tuple(field.rect), (state.lstrip("/") if kind == "name" else field.field_value) not in ("Off", "", None)


def _is_square(box: Box) -> bool:
    width = box[2] - box[0]
    return 6 < width < 20 and abs(box[3] - box[1] - width) < 1.5


def _is_beside(box: Box, lines: list[Line]) -> bool:
    middle = (box[1] + box[3]) / 2
    return any(
        line.y0 < middle < line.y1 and (0 < line.x0 - box[0] < 60 or 0 < box[2] - line.x1 < 60) for line in lines
    )


def _holds(box: Box, mark: Box) -> bool:
    return box[0] < (mark[0] + mark[2]) / 2 < box[2] and box[1] < (mark[1] + mark[3]) / 2 < box[3]
