"""What Word and HTML files share: paragraphs, tables and pictures that have no place on a page."""

from collections.abc import Callable
from itertools import zip_longest

from lexiscan.reading.cues import CURRENCY_SIGNS, MARKER, NUMBER_WORDS, ORDINAL_WORDS, SIGNING_LABEL
from lexiscan.reading.tables import Grid, Span

_NUMERALS = [(1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")]
_NUMERALS += [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_TENS = ["", "", "Twenty", "Thirty", "Forty", "Fifty", "Sixty", "Seventy", "Eighty", "Ninety"]
_WIDEST_SIGNING_TABLE = 12


class BlockTable:
    """Rows of cells, each a list of blocks. A merged cell is the same list in every place that it covers."""

    def __init__(self, rows: "list[list[list[Block]]]") -> None:
        self.rows = rows


# A paragraph, a picture's bytes, or a table.
Block = str | bytes | BlockTable
# Gives the paragraphs that a picture shows.
PictureReader = Callable[[bytes], list[str]]


def write_blocks(blocks: list[Block], read_picture: PictureReader) -> tuple[str, list[Grid]]:
    """Return the text, with one line for each paragraph or table row, and the offsets of the tables' cells."""
    writer = _Writer(read_picture)
    writer.write(blocks)
    return "".join(writer.pieces), writer.grids


def has_text(blocks: list[Block]) -> bool:
    """Say whether there is a paragraph among the blocks, or in their tables."""
    cells = (cell for block in blocks if isinstance(block, BlockTable) for row in block.rows for cell in row)
    return any(isinstance(block, str) for block in blocks) or any(map(has_text, cells))


class _Writer:
    def __init__(self, read_picture: PictureReader) -> None:
        self._read_picture = read_picture
        self._length = 0
        self.pieces: list[str] = []
        self.grids: list[Grid] = []

    def write(self, blocks: list[Block], *, runs_on: bool = False) -> None:
        before = self._length
        for block in blocks:
            if isinstance(block, BlockTable):
                self._table(block.rows)
                continue
            for line in [block] if isinstance(block, str) else self._read_picture(block):
                if self.pieces:
                    goes_on = (runs_on and self._length == before) or _is_broken(self.pieces[-1], line)
                    self.pieces.append(" " if goes_on else "\n")
                    self._length += 1
                self.pieces.append(line)
                self._length += len(line)

    def _table(self, rows: list[list[list[Block]]]) -> None:
        """Write a table row by row, but signature blocks that stand side by side one after the other."""
        while split := _second_signatory(rows):
            self._rows([row[:split] for row in rows])
            taken = {id(cell) for row in rows for cell in row[:split]}
            rows = [[[] if id(cell) in taken else cell for cell in row[split:]] for row in rows]
        self._rows(rows)

    def _rows(self, rows: list[list[list[Block]]]) -> None:
        """Cells run on along their row, unless both hold several paragraphs, as in a page laid out with a table."""
        spans: dict[int, Span | None] = {}
        for row in rows:
            before: list[Block] = []
            for cell in row:
                if not cell or id(cell) in spans:
                    continue
                start = self._length + bool(self._length)
                self.write(cell, runs_on=bool(before) and 1 in (len(before), len(cell)))
                is_leaf = self._length > start and not any(isinstance(block, BlockTable) for block in cell)
                spans[id(cell)] = (start, self._length) if is_leaf else None
                if is_leaf and len(before) == 1 and before[0] in CURRENCY_SIGNS and (sign := spans[id(before)]):
                    spans[id(cell)] = spans[id(before)] = (sign[0], self._length)
                before = cell
        self.grids.append([[spans.get(id(cell)) for cell in row] for row in rows])


def _is_broken(above: str, line: str) -> bool:
    """Say whether a hard return stands in the middle of a sentence."""
    broken = len(above) >= 45 and (above[-1].isalpha() or above[-1] == ",") and line[0].islower()
    return broken and not MARKER.match(line) and not above.endswith(("; and", "; or"))


def _second_signatory(rows: list[list[list[Block]]]) -> int:
    """Return the column at which another party's signature block begins, or 0."""
    if max(map(len, rows), default=0) > _WIDEST_SIGNING_TABLE:
        return 0
    seen: set[int] = set()
    columns: list[list[str]] = []
    for column in zip_longest(*rows, fillvalue=[]):
        columns.append([line for cell in column if id(cell) not in seen for line in _paragraphs(cell)])
        seen.update(map(id, column))
    for opens_block in (_is_label, _is_signature):
        found = [index for index, lines in enumerate(columns) if len(lines) > 1 and any(map(opens_block, lines))]
        if len(found) > 1:
            return found[1]
    return 0


def _paragraphs(cell: list[Block]) -> list[str]:
    return [block for block in cell if isinstance(block, str)]


def _is_label(line: str) -> bool:
    """Without a colon, "Name" and "Date" head the columns of an ordinary table."""
    return ":" in line and SIGNING_LABEL.match(line) is not None


def _is_signature(line: str) -> bool:
    return line.startswith("/s/")


def numeral(number: int, style: str) -> str:
    """Write a list item's number in one of the styles "1", "a", "A", "i", "I", "1st", "One" and "First"."""
    if style in ("One", "First") and 0 < number < 100:
        return _in_words(number, NUMBER_WORDS if style == "One" else ORDINAL_WORDS)
    if style == "1st":
        return f"{number}{'th' if number % 100 // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    written = ""
    if style in "aA":
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _NUMERALS:
            count, number = divmod(number, value)
            written += letters * count
    return written.upper() if style.isupper() else written


def _in_words(number: int, words: list[str]) -> str:
    if number <= len(words):
        return words[number - 1]
    tens, units = divmod(number, 10)
    if units:
        return f"{_TENS[tens]}-{words[units - 1].lower()}"
    return _TENS[tens] if words is NUMBER_WORDS else _TENS[tens][:-1] + "ieth"
