"""Find the words of a scan that have a straight line through them."""

import cv2
import numpy as np

from lexiscan.reading.lines import Line
from lexiscan.reading.ocr.picture import Grey

# A line's height on the page, its left end and its right end, in pixels.
Strike = tuple[float, float, float]


def find_strikes(grey: Grey, letter_height: float) -> list[Strike]:
    """Return the lines that run through letters on a levelled page."""
    ink = (grey < 170).view(np.uint8)
    bar = np.ones((1, int(3 * letter_height) | 1), np.uint8)
    level = cv2.erode(cv2.dilate(ink, np.ones((2, 1), np.uint8)), bar, borderValue=(0,))
    if not cv2.hasNonZero(level):
        return []
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(level, bar))
    strikes = []
    for label, (x, y, width, height, area) in enumerate(boxes.tolist()):
        if not label or area > 0.3 * letter_height * width or height > 0.6 * letter_height:
            continue
        line = labels[y : y + height, x : x + width] == label
        tops = y + line.argmax(axis=0)
        bottoms = y + height - 1 - line[::-1].argmax(axis=0)
        if _crosses_letters(ink, np.arange(x, x + width), tops, bottoms, letter_height):
            strikes.append((y + height / 2, x, x + width))
    return strikes


def drop_struck_words(line: Line, strikes: list[Strike], scale: float) -> bool:
    """Take the struck-out words out of a line, and say whether it had any. `scale` turns pixels into points."""
    height = line.y1 - line.y0
    ends = [(x0 * scale, x1 * scale) for y, x0, x1 in strikes if 0.35 < (y * scale - line.y0) / height < 0.7]
    if not ends or not line.word_edges:
        return False
    words = list(zip(line.text.split(), line.word_edges, strict=False))
    live = [(word, edges) for word, edges in words if not any(x0 < sum(edges) / 2 < x1 for x0, x1 in ends)]
    line.goes_on = bool(live) and len(line.text) > 45 and live[-1] != words[-1] and live[-1][0][-1] not in ".:;"
    line.text = " ".join(word for word, _ in live)
    line.word_edges = [edges for _, edges in live]
    return len(live) < len(words)


def _crosses_letters(ink: Grey, columns: Grey, tops: Grey, bottoms: Grey, letter_height: float) -> bool:
    """An underline has strokes only above it, and a rule or a streak runs on beyond the words that it meets."""
    step = max(round(0.12 * letter_height), 2)
    above = ink[np.maximum(tops - step, 0), columns]
    below = ink[np.minimum(bottoms + step, len(ink) - 1), columns]
    crossings = np.flatnonzero(above & below)
    gaps = np.diff(crossings, prepend=0, append=len(columns))
    is_even = gaps.max() < 3 * letter_height and max(gaps[0], gaps[-1]) < 1.5 * letter_height
    return bool(is_even and 0.08 < len(crossings) / len(columns) < 0.6 and min(above.mean(), below.mean()) > 0.18)
