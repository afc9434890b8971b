"""Tables as rows and columns, so that a figure knows its headings and a label its value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from lexiscan.reading.cues import MARKER

Span = tuple[int, int]
# The offsets of each cell, row by row. A merged cell stands in every place that it covers; an empty place has None.
Grid = list[list[Span | None]]

_FIGURE = re.compile(r"(?:[^\W\d]{1,3}\.? ?)?[^\w]{0,3}\d[\d.,' /-]*[^\w]{0,3}(?:[A-Z]{3})?|.{0,20}[$€£₹¥] ?\d.*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_WORD = re.compile(r"[^\W\d_]{2}")
_LONGEST_HEADING = 80
_MOST_COLUMNS = 200  # the text has the others too


@dataclass(frozen=True)
class TableCell:
    """One place in a table. Its offsets count characters of the document's text."""

    table: "Table" = field(repr=False, compare=False)
    row: int
    column: int
    start: int
    end: int
    text: str

    @property
    def is_heading(self) -> bool:
        return self.row < self.table.heading_rows

    @property
    def column_heading(self) -> str:
        """The headings above this cell, or "" if the table has none."""
        own_row = self.table.rows[self.row]
        above = [row for row in self.table.rows[: self.table.heading_rows] if row is not own_row and _is_split(row)]
        return " ".join(dict.fromkeys(filter(None, (row[self.column].text for row in above))))

    @property
    def row_heading(self) -> str:
        """The first cell to the left that has words in it, or ""."""
        left = self.table.rows[self.row][: self.column]
        worded = (cell.text for cell in left if cell.start != self.start and _WORD.search(cell.text))
        return next((text for text in worded if not MARKER.fullmatch(text)), "")

    @property
    def right(self) -> "TableCell | None":
        """The next cell of the row that has text: the value, if this one is a label."""
        cells = self.table.rows[self.row][self.column + 1 :]
        return next((cell for cell in cells if cell.text not in ("", ":") and cell.start != self.start), None)

    @property
    def below(self) -> "TableCell | None":
        """The next cell of the column that has text."""
        cells = (self.table.rows[row][self.column] for row in range(self.row + 1, len(self.table.rows)))
        return next((cell for cell in cells if cell.text and cell.start != self.start), None)


class Table:
    """A table of a document. Its cells are made only when they are asked for."""

    def __init__(self, text: str, grid: Grid) -> None:
        self._text = text
        self.grid = grid
        self.start = min(span[0] for row in grid for span in row if span)
        self.end = max(span[1] for row in grid for span in row if span)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.grid == other.grid

    @cached_property
    def rows(self) -> list[list[TableCell]]:
        """Rows of equal length. An empty place has the text "", and a merged cell is repeated."""
        width = max(map(len, self.grid))
        empty = (self.start, self.start)
        return [
            [
                TableCell(self, number, column, start, end, self._text[start:end])
                for column, (start, end) in enumerate([span or empty for span in row] + [empty] * (width - len(row)))
            ]
            for number, row in enumerate(self.grid)
        ]

    @cached_property
    def heading_rows(self) -> int:
        """How many rows at the top are a title and column headings. A table of labels and values has none."""
        rows = self.rows
        first = next((number for number, row in enumerate(rows[:3]) if _is_split(row)), None)
        if first is None or first + 1 == len(rows) or not _could_be_headings(rows[first]):
            return 0
        filled = [cell for cell in rows[first] if cell.text]
        if max(len({cell.start for cell in row if cell.text}) for row in rows) == 2 and rows[first][0].text:
            values = [row[filled[-1].column].text for row in rows[first + 1 :] if row[filled[-1].column].text]
            is_one_row = len(values) == 1 and _is_figure(rows[first + 1][0].text)
            if not is_one_row and sum(map(_is_figure, values)) < 0.7 * max(len(values), 2):
                return 0
        count = first + 1
        if len({cell.start for cell in filled}) < len(filled) and count + 1 < len(rows):  # over groups of columns
            return count + _could_be_headings(rows[count])
        # Headings may wrap onto further rows, above the first figures of their columns.
        body = next((at for at in range(count, min(count + 3, len(rows))) if not _could_be_headings(rows[at])), count)
        figures = [cell.column for cell in rows[body] if _is_figure(cell.text)]
        is_wrapped = all(any(_WORD.search(row[column].text) for column in figures) for row in rows[count:body])
        return body if is_wrapped and len(figures) > 1 else count

    def cells(self) -> Iterator[TableCell]:
        """Yield each cell that has text once, row by row."""
        seen: set[int] = set()
        for row in self.rows:
            for cell in row:
                if cell.text and cell.start not in seen:
                    seen.add(cell.start)
                    yield cell


def make_tables(text: str, grids: list[Grid]) -> list[Table]:
    """Make tables of the grids that are more than a way to set a number beside its clause."""
    grids = [[row[:_MOST_COLUMNS] for row in grid] for grid in grids]
    return [
        Table(text, [row for row in grid if any(row)]) for grid in grids if any(_has_columns(text, r) for r in grid)
    ]


def _has_columns(text: str, row: list[Span | None]) -> bool:
    spans = [span for span in dict.fromkeys(row) if span]
    return len(spans) > 2 or (len(spans) == 2 and not MARKER.fullmatch(text, *spans[0]))


def _is_split(row: list[TableCell]) -> bool:
    return len({cell.start for cell in row if cell.text}) > 1


def _is_figure(text: str) -> bool:
    return len(text) < _LONGEST_HEADING and _FIGURE.fullmatch(text) is not None


def _could_be_headings(row: list[TableCell]) -> bool:
    texts = [cell.text for cell in row if cell.text]
    return not any(
        len(text) > _LONGEST_HEADING or text.endswith(":") or (_is_figure(text) and not _YEAR.fullmatch(text))
        for text in texts
    )
