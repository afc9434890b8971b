"""Read the text that a browser would show of an HTML file."""

import re
from typing import Any

from bs4.dammit import EncodingDetector
from lxml import etree

from lexiscan.reading.characters import clean
from lexiscan.reading.cues import word_set
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.blocks import Table, join_lines, numeral, table_lines
from lexiscan.reading.formats.plain import decode, unwrap
from lexiscan.reading.layout.furniture import PAGE_NUMBER

_UNSEEN = word_set("title script style template noscript del svg")
_BLOCKS = word_set(
    "address article aside blockquote br caption center dd div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p section td th tr ul"
)
_HIDDEN = re.compile(r"(?i)display\s{0,9}:\s{0,9}none")
_PAGE_BREAK = re.compile(r"(?i)(?:page-)?break-(?:before|after)\s{0,9}:\s{0,9}(?:always|page)")
_LIST_STYLE = re.compile(r"(?i)(lower|upper)-(alpha|latin|roman)|list-style(?:-type)?: ?none")
_WIDEST_SPAN = 50


def read_html(data: bytes) -> str:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    # Browsers read these labels as Windows' own encoding, and a page that is not UTF-8 cannot be what it says.
    markup = decode(data, None if declared in ("iso-8859-1", "latin1", "us-ascii", "utf-8") else declared)
    root = etree.fromstring(markup.encode(), parser)
    if any("depth" in entry.message for entry in parser.error_log):
        raise ReadError("The page's tags are nested too deeply to be read. Print it to PDF and add that.")
    try:
        return "" if root is None else join_lines(_Flow().of(root))
    except RecursionError as error:
        raise ReadError("The page's tables are nested too deeply to be read. Print it to PDF and add that.") from error


class _Flow:
    """Gathers the lines of one element: the page's body, or a table cell."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._open: list[str] = []
        self._marker = ""
        self._numbers: dict[Any, int] = {}

    def of(self, root: Any) -> list[str]:
        # Walked without recursion: a page that never closes its <font> tags nests them thousands deep.
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                if element.tag in _BLOCKS:
                    self._end_line()
                if element is not root:
                    self._open.append(element.tail or "")
            elif not self._enter(element):
                walk.skip_subtree()
        self._end_line()
        return self._lines

    def _enter(self, element: Any) -> bool:
        """Take in what the element begins with, and say whether its children are still to be read."""
        tag, style = element.tag, element.get("style", "")
        if tag in _UNSEEN or element.get("hidden") is not None or _HIDDEN.search(style):
            return False
        if tag in _BLOCKS or tag in ("table", "pre"):
            self._end_line()
        if (tag == "hr" or _PAGE_BREAK.search(style)) and self._lines and PAGE_NUMBER.fullmatch(self._lines[-1]):
            self._lines.pop()
        if tag == "pre":
            self._lines += filter(None, unwrap("".join(element.itertext())).split("\n"))
            return False
        if tag == "table" and all(child.tag in ("tr", "tbody", "thead", "tfoot", "colgroup") for child in element):
            self._lines += table_lines(_table(element))
            return False
        if tag == "li":
            self._marker = self._item_marker(element)
        elif tag == "input" and element.get("type", "text") in ("text", "date", "number", "email"):
            self._open.append(f" {element.get('value', '')} ")
        self._open.append(element.text or "")
        return True

    def _item_marker(self, item: Any) -> str:
        parent = item.getparent()
        named = _LIST_STYLE.search(item.get("style", "") + parent.get("style", ""))
        if named and not named[1]:
            return ""
        if parent.tag != "ol":
            return "• "
        number = _number(item.get("value"), self._numbers.get(parent, _number(parent.get("start"), 1) - 1) + 1)
        self._numbers[parent] = number
        style = parent.get("type", "1")
        if named:
            style = "i" if named[2].lower() == "roman" else "a"
            style = style.upper() if named[1].lower() == "upper" else style
        return numeral(number, style if style in ("a", "A", "i", "I") else "1") + ". "

    def _end_line(self) -> None:
        if line := clean("".join(self._open)):
            self._lines.append(self._marker + line)
            self._marker = ""
        self._open.clear()


def _table(table: Any) -> Table:
    rows: Table = []
    for row in table.xpath("tr | tbody/tr | thead/tr | tfoot/tr"):
        if row.get("hidden") is None and not _HIDDEN.search(row.get("style", "")):
            rows.append([])
            for cell in row:
                rows[-1] += [_Flow().of(cell)] + [[]] * (min(_number(cell.get("colspan"), 1), _WIDEST_SPAN) - 1)
    return rows


def _number(given: str | None, default: int) -> int:
    return int(given) if given and given.isdecimal() and len(given) < 7 else default
