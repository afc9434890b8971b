"""What a text layer and OCR both deliver: lines of text with their places on a page."""

import math
from dataclasses import dataclass, field
from operator import attrgetter

Box = tuple[float, float, float, float]
Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_LEFT_EDGE = attrgetter("x0")


@dataclass(slots=True)
class Line:
    """Words on one baseline with no wide gap among them, in points on the page turned upright."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    # OCR knows where each word begins and ends; a text layer is asked only when a box is wanted.
    word_edges: list[tuple[float, float]] | None = None
    # The left and right border of the ruled table cell that holds the line.
    column: tuple[float, float] | None = None
    # The rest of the line was struck out in mid-sentence.
    goes_on: bool = False


@dataclass(slots=True)
class TextRow:
    """Lines that are read as one: those that share a baseline, or the cells of a table row."""

    cells: list[Line]
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    # Where a full line of this row's column ends; infinite where lines are broken by hand.
    margin: float = math.inf
    # The row above it in reading order is elsewhere: on the page before, or at the foot of another column.
    after_jump: bool = False
    is_ruled: bool = False


@dataclass(slots=True)
class PageLayout:
    """One page as it was read, from top to bottom."""

    rows: list[TextRow]
    height: float
    to_display: Matrix = IDENTITY
    ocr: bool = False
    confidence: float | None = None
    # Why the page, which is not blank, could not be read.
    failure: str | None = None
    # Words of a scan were dropped as struck out, which is less sure than in a text layer.
    had_struck_words: bool = False
    # Text that runs across the page's own direction, such as a stamp up the margin.
    asides: list[TextRow] = field(default_factory=list)


def make_row(cells: list[Line]) -> TextRow:
    """Make a row of lines that are given in reading order."""
    if len(cells) == 1:
        line = cells[0]
        return TextRow(cells, line.text, line.x0, line.y0, line.x1, line.y1)
    main = max(cells, key=lambda cell: len(cell.text))
    text = " ".join([cell.text for cell in cells])
    return TextRow(cells, text, cells[0].x0, main.y0, max([cell.x1 for cell in cells]), main.y1)


def group_rows(lines: list[Line]) -> list[TextRow]:
    """Gather lines that share a baseline, whatever the order in which they were drawn."""
    groups: list[list[Line]] = []
    middle, height = -math.inf, 0.0
    for line in sorted(lines, key=lambda line: line.y0 + line.y1):
        line_middle, line_height = (line.y0 + line.y1) / 2, line.y1 - line.y0
        drop = line_middle - middle
        if drop < 0.7 * height and drop < 0.7 * line_height and drop < 0.45 * max(height, line_height):
            groups[-1].append(line)
            if line_height < 1.2 * height:
                continue
        else:
            groups.append([line])
        middle, height = line_middle, line_height
    return [make_row(cells if len(cells) == 1 else sorted(cells, key=_LEFT_EDGE)) for cells in groups]


def join_words(words: list[Line], widest_gap: float) -> list[Line]:
    """Join the words of one baseline, given from left to right, into lines that part at wide gaps."""
    lines: list[Line] = []
    for word in words:
        last = lines[-1] if lines else None
        if last and last.word_edges and word.x0 - last.x1 <= widest_gap:
            last.text += " " + word.text
            last.x1 = max(last.x1, word.x1)
            last.word_edges.append((word.x0, word.x1))
        else:
            lines.append(Line(word.text, word.x0, word.y0, word.x1, word.y1, [(word.x0, word.x1)]))
    return lines


def transform(box: Box, matrix: Matrix) -> Box:
    """Return the smallest upright box that holds the transformed one."""
    a, b, c, d, e, f = matrix
    xs = [a * x + c * y + e for x in box[::2] for y in box[1::2]]
    ys = [b * x + d * y + f for x in box[::2] for y in box[1::2]]
    return min(xs), min(ys), max(xs), max(ys)


def invert(matrix: Matrix) -> Matrix:
    """Return the matrix that undoes this one."""
    a, b, c, d, e, f = matrix
    scale = a * d - b * c
    return d / scale, -b / scale, -c / scale, a / scale, (c * f - d * e) / scale, (b * e - a * f) / scale


def compose(first: Matrix, second: Matrix) -> Matrix:
    """Return the matrix that does `first` and then `second`."""
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m
