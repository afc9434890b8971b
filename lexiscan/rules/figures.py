"""Figures in tables, which take their currency and their meaning from the headings."""

import re

from lexiscan.reading import Document, TableCell
from lexiscan.values.money import WrittenAmount, currency_in
from lexiscan.values.numbers import FIGURE, SCALES
from lexiscan.values.text import before, fold
from models.text.spans import Span

_FIGURE = re.compile(rf"({FIGURE})(?:/[-=])?")
_HAS_FIGURES = re.compile(r"\d\d")
_WITH_CENTS = re.compile(r"[.,]\d\d$")
_OF_MONEY = re.compile(r"price|fee|amount|cost|total|rate|rent|charge|value|salary|deposit|payment|budget|instal")
_NOT_MONEY = re.compile(
    r"\b(?:qty|quantity|units|no|number|hours|days|area|sq|weight|kg|shares|percent\w*|year|date|code)\b|%"
)
_IN_SCALE = re.compile(r"\b(?:in|of) (thousands|millions|lakhs|lacs|crores)\b|('?000)s?\b(?!\d|[,.]\d)(?<![\d,.]000)")
_CAPTION = re.compile(r"\b(?:in|currency:?) \S+(?: \w+){0,2}\W*$|\(\S{1,4}\)\W*$")


def find_figures(document: Document) -> list[Span]:
    """Bare figures under a heading such as "Unit price (CAD)"."""
    spans = []
    for table in document.tables:
        for cell in table.cells() if _HAS_FIGURES.search(document.text, table.start, table.end) else ():
            if not (figure := _FIGURE.fullmatch(cell.text)) or cell.is_heading:
                continue
            heading = cell.column_heading or (cell.row_heading if len(table.rows[0]) <= 3 else "")
            named, folded = currency_in(heading), fold(heading)
            if not named and (not _OF_MONEY.search(folded) or _NOT_MONEY.search(folded.partition(" per ")[0])):
                continue
            if _currency(document, cell) or _WITH_CENTS.search(figure[1]):
                spans.append(Span(cell.start, cell.start + figure.end(1), "MONEY", 0.95 if named else 0.85))
    return spans


def as_headed(document: Document, cell: TableCell, amount: WrittenAmount) -> WrittenAmount:
    """The amount in a cell, with the currency and the scale that its headings give."""
    if (amount.currency is None or amount.plain_dollars) and (named := _currency(document, cell)):
        amount = amount._replace(currency=named[0], plain_dollars=named[1])
    if amount.scale == 1 and (scale := _IN_SCALE.search(fold(cell.column_heading))):
        amount = amount._replace(value=amount.value * SCALES[scale[1] or "thousand"])
    return amount


def _currency(document: Document, cell: TableCell) -> tuple[str, bool] | None:
    """From the column's heading, the row's, a column of currencies, another heading, or the line above the table."""
    table = cell.table
    beside = [other.text for other in table.rows[cell.row] if len(other.text) == 3]
    headings = [other.text for row in table.rows[: table.heading_rows] for other in row]
    above = before(document.text, table.start, 120).rstrip().rpartition("\n")[2]
    places = [cell.column_heading, cell.row_heading, *beside, *headings, above if _CAPTION.search(above) else ""]
    return next(filter(None, map(currency_in, places)), None)
