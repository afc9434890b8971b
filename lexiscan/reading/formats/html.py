"""Read the text that a browser would show of an HTML file or a web archive."""

import re
from typing import Any

from bs4.dammit import EncodingDetector
from lxml import etree

from lexiscan.reading.characters import clean, raised_text, symbol_text
from lexiscan.reading.cues import PAGE_NUMBER, word_set
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.blocks import Block, BlockTable, numeral
from lexiscan.reading.formats.css import StyleSheet
from lexiscan.reading.formats.plain import decode, unwrap

_UNSEEN = word_set("title script style template noscript del s strike svg")
_BLOCKS = word_set(
    "address article aside blockquote br caption center dd div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p section td th tr ul"
)
_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse"), ("mso-hide", "all")}
_ZERO = re.compile(r"0(?:\.0+)?[a-z%]{0,3}")
_WHITE = ("white", "#fff", "#ffffff", "rgb(255,255,255)", "rgb(255, 255, 255)")
_BACKGROUND = re.compile(
    r"(?i)(?:background(?:-color|-image)?\s?[:=]|bgcolor=)(?![\s\"']{0,3}(?:white|#fff(?:fff)?\b))"
)
_LIST_STYLE = re.compile(r"(lower|upper)-(alpha|latin|roman)|none")
_WIDEST_SPAN = 50


def read_html(data: bytes, charset: str | None = None, linked_css: str = "") -> list[Block]:
    """Return the paragraphs and tables of a page."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    declared = charset or EncodingDetector.find_declared_encoding(data, is_html=True)
    # Browsers read these labels as Windows' own encoding, and a page that is not UTF-8 cannot be what it says.
    markup = decode(data, None if declared in ("iso-8859-1", "latin1", "us-ascii", "utf-8") else declared)
    root = etree.fromstring(markup.encode(), parser)
    if any("depth" in entry.message for entry in parser.error_log):
        raise ReadError("The page's tags are nested too deeply to be read. Print it to PDF and add that.")
    if root is None:
        return []
    is_on_white = not _BACKGROUND.search(markup + linked_css) and root.find(".//link") is None
    return _Flow(StyleSheet(root, linked_css), is_on_white).of(root)


def read_web_archive(data: bytes) -> list[Block]:
    """Return the paragraphs and tables of the page in an MHTML file."""
    from email import message_from_bytes

    lines = data.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines()
    parts: list[Any] = list(message_from_bytes(b"\n".join(line.rstrip(b" \t") for line in lines)).walk())
    pages = [part for part in parts if part.get_content_type() == "text/html"]
    if not pages:
        raise ReadError("The web archive is damaged: it holds no page. Ask for a new copy.")
    page = next((page for page in pages if page["Content-ID"] == parts[0].get_param("start", "")), pages[0])
    css = "\n".join(decode(part.get_payload(decode=True)) for part in parts if part.get_content_type() == "text/css")
    return read_html(page.get_payload(decode=True), page.get_content_charset(), css)


class _Flow:
    """Gathers the blocks of one element: the page's body, or a table cell."""

    def __init__(self, styles: StyleSheet, is_on_white: bool) -> None:
        self._styles = styles
        self._is_on_white = is_on_white
        self._blocks: list[Block] = []
        self._open: list[str] = []
        self._marker = ""
        self._numbers: dict[Any, int] = {}

    def of(self, root: Any) -> list[Block]:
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
        return self._blocks

    def _is_unseen(self, element: Any, style: dict[str, str]) -> bool:
        if element.tag in ("html", "body"):  # hidden only until a script has run
            return False
        if element.tag in _UNSEEN or element.get("hidden") is not None or not _HIDING.isdisjoint(style.items()):
            return True
        if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""):
            return True
        # Size and colour can be set anew further in, so they hide only an element's own text.
        is_white = self._is_on_white and style.get("color", element.get("color", "").lower()) in _WHITE
        is_tiny = _ZERO.fullmatch(style.get("font-size", "")) is not None
        return _ZERO.fullmatch(style.get("opacity", "")) is not None or ((is_white or is_tiny) and not len(element))

    def _enter(self, element: Any) -> bool:
        """Take in what the element begins with, and say whether its children are still to be read."""
        tag = element.tag
        style = self._styles.of(element)
        if self._is_unseen(element, style):
            if not "".join(element.itertext()).strip():  # a blank that only keeps two words apart
                self._open.append(" " if element.text else "")
            return False
        if tag in _BLOCKS or tag in ("table", "pre"):
            self._end_line()
        if tag == "hr" or any("break-" in name and setting in ("always", "page") for name, setting in style.items()):
            self._drop_page_number()
        if tag == "pre":
            self._blocks += filter(None, unwrap("".join(element.itertext())).text.split("\n"))
            return False
        if tag == "table" and all(
            c.tag in ("tr", "tbody", "thead", "tfoot", "colgroup", "col", "caption") for c in element
        ):
            self._table(element)
            return False
        if tag == "select":
            chosen = element.xpath(".//option[@selected]") or element.xpath(".//option")[:1]
            self._open += [f" {option.text or ''} " for option in chosen]
            return False
        if (tag == "sup" or style.get("vertical-align") == "super") and tag not in _BLOCKS:
            self._open.append(raised_text("".join(self._open[-6:]), "".join(element.itertext()), element.tail or ""))
            return False
        if tag == "li":
            self._marker = self._item_marker(element)
        elif tag == "input":
            self._open.append(f" {_input_text(element)} ")
        self._open.append(symbol_text(element.text or "", element.get("face") or style.get("font-family", "")))
        return True

    def _drop_page_number(self) -> None:
        if self._blocks and isinstance(self._blocks[-1], str) and PAGE_NUMBER.fullmatch(self._blocks[-1]):
            self._blocks.pop()

    def _item_marker(self, item: Any) -> str:
        parent = item.getparent()
        styles = self._styles.of(parent) | self._styles.of(item)
        named = _LIST_STYLE.search(styles.get("list-style-type") or styles.get("list-style", ""))
        if named and not named[1]:
            return ""
        if parent.tag != "ol":
            return "• "
        number = _number(item.get("value"), self._numbers.get(parent, _number(parent.get("start"), 1) - 1) + 1)
        self._numbers[parent] = number
        style = parent.get("type", "1")
        if named:
            style = "i" if named[2] == "roman" else "a"
            style = style.upper() if named[1] == "upper" else style
        return numeral(number, style) + ". "

    def _end_line(self) -> None:
        if line := clean("".join(self._open)):
            self._blocks.append(self._marker + line)
            self._marker = ""
        self._open.clear()

    def _table(self, table: Any) -> None:
        for caption in table.iterchildren("caption"):
            self._blocks += _Flow(self._styles, self._is_on_white).of(caption)
        rows: list[list[list[Block]]] = []
        hanging: dict[
            int, tuple[list[Block], int]
        ] = {}  # by column: a cell that spans rows, and the row it ends before
        for row in table.xpath("tr | tbody/tr | thead/tr | tfoot/tr"):
            if any(self._is_unseen(each, self._styles.of(each)) for each in (row, row.getparent())):
                continue
            cells: list[list[Block]] = []
            for cell in row:
                while len(cells) in hanging and hanging[len(cells)][1] > len(rows):
                    cells.append(hanging[len(cells)][0])
                blocks = _Flow(self._styles, self._is_on_white).of(cell)
                for _ in range(min(_number(cell.get("colspan"), 1), _WIDEST_SPAN) or 1):
                    hanging[len(cells)] = blocks, len(rows) + _number(cell.get("rowspan"), 1)
                    cells.append(blocks)
            rows.append(cells)
        self._blocks.append(BlockTable(rows))


def _input_text(field: Any) -> str:
    kind = field.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if field.get("checked") is None else "☒"
    return str(field.get("value", "")) if kind in ("text", "date", "number", "email") else ""


def _number(given: str | None, default: int) -> int:
    return int(given) if given and given.isdecimal() and len(given) < 7 else default
