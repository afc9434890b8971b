"""Read plain text, whether its paragraphs are long lines or were wrapped by hand."""

import re

from bs4 import UnicodeDammit

from lexiscan.reading import settings
from lexiscan.reading.characters import clean_line
from lexiscan.reading.document import Document, Page
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.assemble import assemble
from lexiscan.reading.lines import Line, PageLayout, make_row

_CELL = re.compile(r"\S+(?:\s{1,3}\S+)*")
_ALL = re.compile(r"\S+(?:\s+\S+)*")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_LINE_END = re.compile("\r{0,2}\n|[\r\v\x85\u2028\u2029]")
_WIDEST_WRAPPED_LINE = 135
_MOST_LINES_A_PAGE = 200
# Text is laid out as a typewriter would, so that it gets the same columns and paragraphs as a page does.
_LETTER, _LINE = 6, 12


def decode(data: bytes, declared: str | None = None) -> str:
    """Turn a file's bytes into text, or raise ReadError if it is not text."""
    settings.TEXT_SIZE.check(len(data) / settings.MEGABYTE, "The text is")
    text = UnicodeDammit(data, user_encodings=["utf-8", declared or "cp1252"]).unicode_markup or ""
    if len(_CONTROL.findall(text, 0, 10_000)) > min(len(text), 10_000) / 20:
        raise ReadError("The file is not text, or its encoding is not supported. Save it as UTF-8 and add that.")
    return text


def unwrap(text: str) -> Document:
    """Make a document of one page, with one line to a paragraph."""
    lines = max(text.count("\n"), text.count("\r"))
    settings.PAGES.check(max(lines / _MOST_LINES_A_PAGE, text.count("\f")), "The text is")
    typed = assemble([_monospaced_layout(page) for page in text.split("\f")])
    return Document(typed.text, [], [Page(1, 0, len(typed.text))], tables=typed.tables)


def _monospaced_layout(page: str) -> PageLayout:
    rows = []
    y = 0
    for line in _LINE_END.split(page):
        # Gaps in a line that holds a whole paragraph are left over from its old line breaks, and are no columns.
        whole_paragraph = len(" ".join(line.split())) > _WIDEST_WRAPPED_LINE
        cells = [
            Line(text, cell.start() * _LETTER, y, cell.end() * _LETTER, y + _LINE)
            for cell in (_ALL if whole_paragraph else _CELL).finditer(line.replace("\t", " \t   ").expandtabs())
            if (text := clean_line(cell[0]))
        ]
        if cells:
            rows.append(make_row(cells))
        y += _LINE * (2 if len(line.strip()) > _WIDEST_WRAPPED_LINE else 1)
    return PageLayout(rows, y)
