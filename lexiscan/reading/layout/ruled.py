"""Read a table that has ruled borders cell by cell, however its text wraps and wherever it stands in its cells."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from heapq import merge

from lexiscan.reading.cues import SIGNING_LABEL
from lexiscan.reading.lines import Box, Line, TextRow, group_rows, make_row

_THICKEST_RULE = 3.5  # points
_MOST_LINES_A_CELL = 12

# The lines of each cell of a table's row, by the cell's box.
_Cells = dict[Box, list[Line]]


class _Rules:
    """The borders that run in one direction. Those that were drawn in pieces are joined."""

    def __init__(self, pieces: list[tuple[float, float, float]]) -> None:
        self._stretches: dict[int, list[list[float]]] = defaultdict(list)
        for place, start, end in sorted(pieces, key=lambda piece: piece[1]):
            near = round(place)
            known = self._stretches[next((key for key in (near, near - 1, near + 1) if key in self._stretches), near)]
            if known and start <= known[-1][1] + _THICKEST_RULE:
                known[-1][1] = max(known[-1][1], end)
            else:
                known.append([start, end])
        self.places = sorted(self._stretches)

    def covers(self, place: int, start: float, end: float) -> bool:
        return any(first <= start and end <= last for first, last in self._stretches[place])

    def around(self, at: float, start: float, end: float) -> tuple[int, int] | None:
        """Return the nearest border on each side of a place that runs all the way from `start` to `end`."""
        index = bisect_left(self.places, at)
        before = next((place for place in reversed(self.places[:index]) if self.covers(place, start, end)), None)
        if before is None:
            return None
        return next(((before, place) for place in self.places[index:] if self.covers(place, start, end)), None)


def gather_ruled_rows(
    rows: list[TextRow], borders: list[Box], split: Callable[[Line, int], list[Line]]
) -> list[TextRow]:
    """Make one row of each ruled table row. `split` parts a line in two at a border that runs through it."""
    upright = _Rules([((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in borders if x1 - x0 < _THICKEST_RULE < y1 - y0])
    if not 2 < len(upright.places) < 100:
        return rows
    level = _Rules([((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in borders if y1 - y0 < _THICKEST_RULE < x1 - x0])
    by_top: dict[float, _Cells] = defaultdict(lambda: defaultdict(list))
    parts: list[tuple[Line, list[Line]]] = []
    for whole in (cell for row in rows for cell in row.cells):
        middle = (whole.y0 + whole.y1) / 2
        lines = [whole]
        for place in upright.places:
            if whole.x0 + 3 < place < whole.x1 - 3 and upright.covers(place, middle, middle):
                lines[-1:] = split(lines[-1], place)
        for line in lines:
            sides = upright.around((line.x0 + line.x1) / 2, middle, middle)
            if sides and (ends := level.around(middle, sides[0] + 3, sides[1] - 3)):
                by_top[ends[0]][sides[0], ends[0], sides[1], ends[1]].append(line)
        parts.append((whole, lines))
    ruled = [_row(cells) for table in _tables(by_top) if _holds_data(table) for cells in table if len(cells) > 1]
    if not ruled:
        return rows
    kept = (lines if any(line.column for line in lines) else [whole] for whole, lines in parts)
    rest = group_rows([line for lines in kept for line in lines if not line.column])
    return list(merge(rest, ruled, key=lambda row: row.y0))


def _tables(by_top: dict[float, _Cells]) -> list[list[_Cells]]:
    tables: list[list[_Cells]] = []
    bottom = -100.0
    for top in sorted(by_top):
        if top > bottom + 2 * _THICKEST_RULE:
            tables.append([])
        tables[-1].append(by_top[top])
        bottom = max(bottom, *(box[3] for box in by_top[top]))
    return tables


def _holds_data(table: list[_Cells]) -> bool:
    """Columns of prose and signature blocks may have borders too, but are read downwards."""
    for cells in table:
        signed = sum(any(map(_signs, lines)) for lines in cells.values())
        if signed > 1 or (len(cells) > 1 and max(map(len, cells.values())) > _MOST_LINES_A_CELL):
            return False
    return True


def _signs(line: Line) -> bool:
    return line.text.startswith("/s/") or (":" in line.text and SIGNING_LABEL.match(line.text) is not None)


def _row(cells: _Cells) -> TextRow:
    lines = []
    for box in sorted(cells):
        for line in (line for row in group_rows(cells[box]) for line in row.cells):
            line.column = box[0], box[2]
            lines.append(line)
    row = make_row(lines)
    row.x0 = min(line.x0 for line in lines)
    row.y0 = min(line.y0 for line in lines)
    row.y1 = max(line.y1 for line in lines)
    row.is_ruled = True
    return row
