"""Put a page's rows in reading order: down each column of prose or signatures, but across a table."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from lexiscan.reading.cues import DANGLING_WORDS, MARKER, SIGNING_LABEL
from lexiscan.reading.lines import Line, TextRow, group_rows, make_row

_MOST_COLUMN_SPLITS = 4
_FIGURE = re.compile(r"(?:[A-Z]{2,3} ?)?\W{0,3}\d[\d.,]*\W{0,2}")
_SIGNATORY = re.compile(r"(?i)_{5}|for .{1,70} (?:inc|ltd|limited|llc|llp|corp|corporation|plc)\.?:?$")


@dataclass
class _Band:
    """Consecutive rows through which an empty vertical strip runs."""

    first: int
    end: int
    left: float
    right: float


def reading_order(rows: list[TextRow], *, wraps: bool = True, depth: int = 0) -> list[TextRow]:
    """Order rows given from top to bottom, and tell each where its column ends."""
    if not rows:
        return []
    left, right = min([row.x0 for row in rows]), max([row.x1 for row in rows])
    margin = _margin(rows) if wraps else math.inf
    ordered: list[TextRow] = []
    tables: list[_Band] = []
    done = 0
    for index, row in enumerate(rows if depth < _MOST_COLUMN_SPLITS else ()):
        if index < done or row.is_ruled or (len(row.cells) == 1 and row.x0 < rows[index - 1].x1):
            continue
        for gap in _gaps(rows, index, left, right):
            tables = [table for table in tables if table.end > index]
            if any(gap[0] < table.right and table.left < gap[1] for table in tables):
                continue
            band = _grow(rows, _Band(index, index + 1, *gap), done)
            if columns := _as_columns(rows, band, depth):
                ordered += _across(rows[done : band.first], margin) + columns
                done = band.end
                break
            tables.append(band)
    return ordered + _across(rows[done:], margin)


def _margin(rows: list[TextRow]) -> float:
    """Where full lines end. The few longest are passed over, since a header or a stamp may stick out."""
    ends = sorted([row.x1 for row in rows if len(row.text) > 20])
    return ends[-1 - len(ends) // 8] if ends else math.inf


def _gaps(rows: list[TextRow], index: int, left: float, right: float) -> list[tuple[float, float]]:
    """Return the gaps in a row that could part two columns, the one nearest the middle first."""
    row = rows[index]
    height = row.y1 - row.y0
    gaps = [(a.x1, b.x0) for a, b in pairwise(row.cells)]
    if index and row.y0 < rows[index - 1].y1 + 0.3 * height:  # columns need not share baselines
        gaps.append((rows[index - 1].x1, row.x0))
    edge = (right - left) / 5
    gaps = [(a, b) for a, b in gaps if b - a > 0.6 * height and b > left + edge and a < right - edge]
    return sorted(gaps, key=lambda gap: abs(2 * gap[1] - left - right))[:3]


def _grow(rows: list[TextRow], band: _Band, floor: int) -> _Band:
    least = 0.5 * (rows[band.first].y1 - rows[band.first].y0)
    while band.end < len(rows) and _narrow(band, rows[band.end], least):
        band.end += 1
    while band.first > floor and _narrow(band, rows[band.first - 1], least):
        band.first -= 1
    return band


def _narrow(band: _Band, row: TextRow, least: float) -> bool:
    """Shrink the strip to let the row through. Return False if the row closes it."""
    if row.is_ruled:
        return False
    left, right = band.left, band.right
    for cell in row.cells:
        if cell.x1 > left and cell.x0 < right:
            if cell.x0 - left > right - cell.x1:
                right = cell.x0
            else:
                left = cell.x1
    if right - left < least:
        return False
    band.left, band.right = left, right
    return True


def _as_columns(rows: list[TextRow], band: _Band, depth: int) -> list[TextRow]:
    """Return the band column by column, or nothing if it is a table."""
    _trim(rows, band)
    cells = [cell for row in rows[band.first : band.end] for cell in row.cells]
    left = group_rows([cell for cell in cells if cell.x0 < band.right])
    right = group_rows([cell for cell in cells if cell.x0 >= band.right])
    if not left or not right or right[-1].y1 < left[0].y1:  # one block above the other, not beside it
        return []
    prose = _is_prose(left), _is_prose(right)
    if not all(prose):
        labels = sum(":" in row.text and SIGNING_LABEL.match(row.text) is not None for row in right)
        side_by_side = _is_signing_block(left) and _is_signing_block(right) and not _is_form(left, right)
        if not side_by_side and not (prose[0] and labels > 1):
            return []
    first = reading_order(left, wraps=prose[0], depth=depth + 1)
    second = reading_order(right, wraps=prose[1], depth=depth + 1)
    second[0].after_jump = all(prose)
    return first + second


def _trim(rows: list[TextRow], band: _Band) -> None:
    """Leave out a heading or note that follows the columns at a distance and merely misses the strip."""
    last_right = max((i for i in range(band.first, band.end) if rows[i].x1 > band.right), default=band.first)
    for index in range(last_right + 1, band.end):
        row = rows[index]
        if row.y0 - rows[index - 1].y1 > 2 * (row.y1 - row.y0) and not SIGNING_LABEL.match(row.text):
            band.end = index
            return


def _is_signing_block(rows: list[TextRow]) -> bool:
    if len(rows) < 2 or not any(SIGNING_LABEL.match(row.text) or _SIGNATORY.match(row.text) for row in rows):
        return False
    # Without a colon, "Name" or "Date" heads a column of an ordinary table.
    first = rows[0].text
    return not (first.lower().startswith(("name", "title", "date")) and first.replace(" ", "").isalpha())


def _is_form(left: list[TextRow], right: list[TextRow]) -> bool:
    """Bare labels on the left, and their answers on the right."""
    unlabelled = sum(not (row.text.endswith(":") or SIGNING_LABEL.fullmatch(row.text)) for row in left)
    answers_only = not any(":" in row.text and SIGNING_LABEL.match(row.text) for row in right)
    heights = {round(row.y1): row for row in right}
    beside = [(row, heights[y]) for row in left for y in range(round(row.y1) - 3, round(row.y1) + 4) if y in heights]
    gaps = [
        (answer.x0 - row.x1) / (row.y1 - row.y0 or 1) for row, answer in beside if SIGNING_LABEL.fullmatch(row.text)
    ]
    answered = len(gaps) >= len(right) or min(gaps, default=math.inf) < 6
    return answers_only and (answered or unlabelled < len(left) / 2)


def _is_prose(rows: list[TextRow]) -> bool:
    if len(rows) < 2:
        return False
    words = sum(row.text.count(" ") + 1 for row in rows)
    flowing = sum(row.text[0].islower() or row.text[-1] in ".;" for row in rows)
    gapped = sum(len(row.cells) > 1 and not MARKER.fullmatch(row.cells[0].text) for row in rows)
    if gapped > len(rows) / 2:  # more columns, or a table
        return words >= 8 * len(rows) and flowing >= 0.4 * len(rows)
    return words >= 3.5 * len(rows) and flowing >= 0.3 * len(rows)


def _across(rows: list[TextRow], margin: float) -> list[TextRow]:
    """Keep rows in order, but read a table cell that wraps to its end before the cell beside it."""
    ordered: list[TextRow] = []
    index = 0
    while index < len(rows):
        row = rows[index]
        row.margin = margin
        index += 1
        if len(row.cells) > 1 and not row.is_ruled and not (ordered and _has_blank_in_prose(ordered[-1], row)):
            columns, end = [[cell] for cell in row.cells], index
            while end < len(rows) and _continues_cells(columns, rows[end - 1], rows[end]):
                end += 1
            if any(len(column) > 1 for column in columns[:-1]):
                jump, index = row.after_jump, end
                row = make_row([cell for column in columns for cell in column])
                row.y1, row.after_jump = rows[end - 1].y1, jump
        ordered.append(row)
    return ordered


def _has_blank_in_prose(above: TextRow, row: TextRow) -> bool:
    """A gap that was left to be filled in is no gap between cells: the paragraph's line above runs across it."""
    is_close = row.y0 - above.y1 < 0.5 * (row.y1 - row.y0)
    crosses = any(cell.x0 < row.cells[0].x1 and cell.x1 > row.cells[1].x0 for cell in above.cells)
    return is_close and len(above.text) > 60 and above.text[-1] not in ".:" and crosses


def _continues_cells(columns: list[list[Line]], above: TextRow, row: TextRow) -> bool:
    """Add the row's lines to the cells above them, if they are those cells' next lines."""
    height = row.y1 - row.y0
    if row.is_ruled or row.y0 - above.y1 > 0.5 * height or len(columns) > 30 or MARKER.match(row.text):
        return False
    places = []
    for cell in row.cells:
        place = next((i for i, column in enumerate(columns) if abs(column[0].x0 - cell.x0) < 0.5 * height), None)
        if place is None or (place + 1 < len(columns) and cell.x1 > columns[place + 1][0].x0 - 0.5 * height):
            return False
        places.append(place)
    last_word = columns[-1][-1].text.rpartition(" ")[2]
    if places == [0] and (last_word.endswith(",") or last_word in DANGLING_WORDS):
        return False  # it is the last cell that goes on: prose with a blank in it
    pairs = [(columns[place][-1].text, cell.text) for place, cell in zip(places, row.cells, strict=True)]
    if any(_FIGURE.fullmatch(upper) and _FIGURE.fullmatch(lower) for upper, lower in pairs):
        return False  # a row of its own, such as a total, whose first cell is empty
    if places[0] == 0 and (pairs[0][0].endswith(":") or not any(_runs_on(*pair) for pair in pairs)):
        return False
    for place, cell in zip(places, row.cells, strict=True):
        columns[place].append(cell)
    return True


def _runs_on(above: str, below: str) -> bool:
    return below[0].islower() and above[-1] not in ".;:" and above.count(" ") >= 2 and above[:3] != below[:3]
