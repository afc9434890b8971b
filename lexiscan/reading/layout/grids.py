"""Find the tables of a page from how its lines stand in columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lexiscan.reading.cues import CURRENCY_SIGNS, MARKER
from lexiscan.reading.lines import TextRow
from lexiscan.reading.tables import Grid

_FIGURES = re.compile(r"[^\w\s]?\d[\d.,]*%?")
_MOST_COLUMNS = 40
_MOST_LOOSE_ROWS = 6


@dataclass(slots=True)
class _Piece:
    """Text that belongs to one cell."""

    start: int
    end: int
    x0: float
    x1: float


def find_grids(text: str, rows: list[TextRow], starts: list[int], ends: list[int]) -> list[Grid]:
    """Return the tables among rows in reading order. `starts` and `ends` give the offsets of each of their lines."""
    runs: list[list[list[_Piece]]] = []
    run: list[list[_Piece]] = []
    loose = first = 0
    above: TextRow | None = None
    for row in rows:
        last = first + len(row.cells)
        if run or last - first > 1:
            pieces = _pieces(text, row, starts[first:last], ends[first:last])
            is_far = above is not None and row.y0 - above.y1 > 3.5 * (row.cells[0].y1 - row.cells[0].y0)
            if len(pieces) > 1:
                if not run or is_far or not (row.is_ruled or _lines_up(run[-1 - loose], pieces)):
                    run = []
                    runs.append(run)
                run.append(pieces)
                loose = 0
            elif (
                run and not is_far and loose < _MOST_LOOSE_ROWS and _fits_a_column(run[-1 - loose], pieces[0], row.text)
            ):
                run.append(pieces)
                loose += 1
            else:
                run = []
        first = last
        above = row
    return [_grid(text, run) for run in runs]


def _pieces(text: str, row: TextRow, starts: list[int], ends: list[int]) -> list[_Piece]:
    """Join the lines of a wrapped cell, the words of justified prose, and a currency sign to its figure."""
    pieces: list[_Piece] = []
    before = ""
    for line, start, end in zip(row.cells, starts, ends, strict=True):
        x0, x1 = line.column or (line.x0, line.x1)
        is_close = bool(pieces) and x0 - pieces[-1].x1 < (0 if line.column else 0.5 * (line.y1 - line.y0))
        if is_close or before in CURRENCY_SIGNS or (pieces and line.text in (")", "%", ":")):
            pieces[-1].end = end
            pieces[-1].x1 = max(pieces[-1].x1, x1)
        else:
            pieces.append(_Piece(start, end, x0, x1))
        before = line.text
    is_clause = len(pieces) == 2 and MARKER.fullmatch(text, pieces[0].start, pieces[0].end)
    is_prose = pieces[0].start and text[pieces[0].start - 1] == " " and row.text[0].islower()
    if ((is_clause or is_prose) and not row.is_ruled) or len(pieces) > _MOST_COLUMNS:
        return [_Piece(starts[0], ends[-1], row.x0, row.x1)]
    return pieces


def _overlap(a: _Piece, b: _Piece) -> float:
    return min(a.x1, b.x1) - max(a.x0, b.x0) - 1


def _met(piece: _Piece, others: list[_Piece]) -> list[int]:
    """The places of those that the piece overlaps."""
    left, right = piece.x0 + 1, piece.x1 - 1
    return [index for index, other in enumerate(others) if other.x1 > left and other.x0 < right]


def _lines_up(above: list[_Piece], below: list[_Piece]) -> bool:
    """Rows of two different tables show by a cell that lies across three of the other row."""
    return all(len(_met(piece, others)) < 3 for pieces, others in ((above, below), (below, above)) for piece in pieces)


def _fits_a_column(row: list[_Piece], piece: _Piece, text: str) -> bool:
    """Say whether a line by itself is part of the table above it, and not a sentence that follows the table."""
    if piece.x0 < row[0].x1 and text[-1] in ".:":
        return False
    return len(_met(piece, row)) == 1 or piece.x1 < row[0].x0


def _columns(run: list[list[_Piece]]) -> list[_Piece]:
    """The fullest rows set the columns, and the others widen them or add those that are missing."""
    columns: list[_Piece] = []
    for row in sorted(run, key=len, reverse=True):
        is_full = len(row) == len(columns)
        for index, piece in enumerate(row if len(row) > 1 else ()):
            met = [columns[place] for place in _met(piece, columns)]
            if not met and is_full and _is_between(columns, index, piece):  # as under a heading that is set left
                met = [columns[index]]
            if len(met) == 1:
                met[0].x0 = min(met[0].x0, piece.x0)
                met[0].x1 = max(met[0].x1, piece.x1)
            elif not met and len(columns) < _MOST_COLUMNS:
                columns.append(_Piece(0, 0, piece.x0, piece.x1))
        columns.sort(key=lambda column: column.x0)
    return columns


def _is_between(columns: list[_Piece], index: int, piece: _Piece) -> bool:
    return all(c.x1 <= piece.x0 for c in columns[:index]) and all(c.x0 >= piece.x1 for c in columns[index + 1 :])


def _grid(text: str, run: list[list[_Piece]]) -> Grid:
    columns = _columns(run)
    grid: Grid = []
    filled = 0
    for row in run:
        places = [place for piece in row for place in _place(text, piece, columns)]
        column, start, end = places[0]
        above = grid[-1][column] if grid else None
        if len(places) == 1 and column and above and start - above[1] <= 1:  # the last cell's next line
            grid[-1][column] = (above[0], end)
            continue
        grid.append([None] * len(columns))
        for column, start, end in places:
            grid[-1][column] = ((grid[-1][column] or (start,))[0], end)
        if len(row) > 1:
            filled = len(grid)
    return grid[:filled]


def _place(text: str, piece: _Piece, columns: list[_Piece]) -> Iterator[tuple[int, int, int]]:
    """Yield a piece's column and offsets. Figures of neighbouring columns may stand as close as words do."""
    met = _met(piece, columns)
    words = text[piece.start : piece.end].split(" ") if len(met) > 1 else []
    if len(words) == len(met) > 1 and all(map(_FIGURES.fullmatch, words)):
        start = piece.start
        for index, word in zip(met, words, strict=True):
            yield index, start, start + len(word)
            start += len(word) + 1
    else:
        yield max(met or range(len(columns)), key=lambda index: _overlap(piece, columns[index])), piece.start, piece.end
