"""What Word and HTML files share: paragraphs and tables that have no place on a page."""

from itertools import zip_longest

from lexiscan.reading.cues import MARKER, SIGNING_LABEL

# Rows of cells, each cell a list of its paragraphs.
Table = list[list[list[str]]]

_NUMERALS = [(1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")]
_NUMERALS += [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_WIDEST_SIGNING_TABLE = 12


def table_lines(table: Table) -> list[str]:
    """Return one line for each row, but read signature blocks that stand side by side one after the other."""
    if split := _second_signatory(table):
        return _row_lines([row[:split] for row in table]) + table_lines([row[split:] for row in table])
    return _row_lines(table)


def _row_lines(table: Table) -> list[str]:
    """Cells run on along their row, unless both hold several paragraphs, as in a page laid out with a table."""
    lines: list[list[str]] = []
    for row in table:
        cells = [cell for cell in row if cell]
        for index, cell in enumerate(cells):
            runs_on = index > 0 and (len(cells[index - 1]) == 1 or len(cell) == 1)
            if runs_on:
                lines[-1].append(cell[0])
            lines += [[paragraph] for paragraph in cell[runs_on:]]
    return [" ".join(line) for line in lines]


def _second_signatory(table: Table) -> int:
    """Return the column at which another party's signature block begins, or 0."""
    if max(map(len, table), default=0) > _WIDEST_SIGNING_TABLE:
        return 0
    columns = [[line for cell in column for line in cell] for column in zip_longest(*table, fillvalue=[])]
    for opens_block in (_is_label, _is_signature):
        found = [index for index, lines in enumerate(columns) if len(lines) > 1 and any(map(opens_block, lines))]
        if len(found) > 1:
            return found[1]
    return 0


def _is_label(line: str) -> bool:
    """Without a colon, "Name" and "Date" head the columns of an ordinary table."""
    return ":" in line and SIGNING_LABEL.match(line) is not None


def _is_signature(line: str) -> bool:
    return line.startswith("/s/")


def join_lines(lines: list[str]) -> str:
    """Put each paragraph on a line, and mend a sentence that was broken by a hard return."""
    pieces: list[str] = []
    above = ""
    for line in lines:
        broken = len(above) >= 45 and (above[-1].isalpha() or above[-1] == ",") and line[0].islower()
        broken = broken and not MARKER.match(line) and not above.endswith(("; and", "; or"))
        pieces += " " if broken else "\n", line
        above = line
    return "".join(pieces[1:])


def numeral(number: int, style: str) -> str:
    """Write a list item's number in one of the styles "1", "a", "A", "i" and "I"."""
    if style == "1" or not 0 < number < 4000:
        return str(number)
    written = ""
    if style in "aA":
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _NUMERALS:
            count, number = divmod(number, value)
            written += letters * count
    return written.upper() if style.isupper() else written
