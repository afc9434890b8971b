"""What a text layer and OCR both deliver: lines of text with their places on a page."""

from dataclasses import dataclass, field

Box = tuple[float, float, float, float]
Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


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


@dataclass(slots=True)
class Sheet:
    """One page as it was read, before its lines are put in order."""

    lines: list[Line]
    height: float
    to_display: Matrix = IDENTITY
    ocr: bool = False
    confidence: float | None = None
    # Why the page, which is not blank, could not be read.
    failure: str | None = None
    # Text that runs across the page's own direction, such as a stamp up the margin.
    asides: list[Line] = field(default_factory=list)


def transform(box: Box, matrix: Matrix) -> Box:
    """Return the smallest upright box that holds the transformed one."""
    a, b, c, d, e, f = matrix
    xs = [a * x + c * y + e for x in box[::2] for y in box[1::2]]
    ys = [b * x + d * y + f for x in box[::2] for y in box[1::2]]
    return min(xs), min(ys), max(xs), max(ys)


def invert(matrix: Matrix) -> Matrix:
    a, b, c, d, e, f = matrix
    scale = a * d - b * c
    return d / scale, -b / scale, -c / scale, a / scale, (c * f - d * e) / scale, (b * e - a * f) / scale
