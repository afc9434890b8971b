"""Take running headers, footers and page numbers out of the flow of the text."""

import re
from collections import defaultdict

from lexiscan.reading.layout.lines import Row, Sheet

_EDGE_ROWS = 4
_DIGITS = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[\W_]+")
PAGE_NUMBER = re.compile(
    r"[-–—\[]? ?(?:(?:Page|PAGE|page|Pg\.?|p\.) ?)?(?:(?:[A-Z]{1,2} ?[-–] ?)?\d{1,3}|(?<=[eE] )\d{4}|[ivx]{1,5})"
    r"(?: ?(?:of|OF|/) ?\d{1,4})? ?[-–—\]]?"
)
_PAGE_REFERENCE = re.compile(r"(?i)\b(?:page|pg\.?|p\.) ?#|# (?:of|/) #")
_SIGNED = re.compile(r"(?i)(?:by|name|title|its) ?:|/s/")


def remove_furniture(sheets: list[Sheet]) -> None:
    """Drop page numbers and repeated margins. The first page keeps its header and the last its footer."""
    for sheet in sheets:
        sheet.rows = _without_page_numbers(sheet.rows)
    _remove_repeats(sheets, at_top=True)
    _remove_repeats(sheets, at_top=False)
    seen: set[str] = set()
    for sheet in sheets:
        fresh = [row for row in sheet.asides if row.text not in seen]
        seen.update(row.text for row in sheet.asides)
        sheet.asides = fresh


def _without_page_numbers(rows: list[Row]) -> list[Row]:
    """Numbers are looked for everywhere: a document printed from the web has them in mid-page."""
    numbers = [i for i, row in enumerate(rows) if len(row.text) < 20 and PAGE_NUMBER.fullmatch(row.text)]
    for index in reversed(numbers):
        row = rows[index]
        height = row.y1 - row.y0
        above = row.y0 - rows[index - 1].y1 if index else height
        below = rows[index + 1].y0 - row.y1 if index + 1 < len(rows) else height
        at_edge = index in (0, len(rows) - 1)
        neighbours = rows[max(index - 3, 0) : index + 4]
        set_off = row.x0 - min(other.x0 for other in neighbours) > 10 * height
        if (min(above, below) > 0.4 * height and (at_edge or set_off)) or (at_edge and set_off):
            if index + 1 < len(rows):
                rows[index + 1].after_jump = True
            del rows[index]
    return rows


def _remove_repeats(sheets: list[Sheet], *, at_top: bool) -> None:
    """Peel rows off one edge for as long as they recur there on nearby pages."""
    edge, inwards = (0, 1) if at_top else (-1, -1)
    depth = {index: 0 for index, sheet in enumerate(sheets) if len(sheet.rows) > 1}
    peeled: dict[int, int] = {}
    for _ in range(_EDGE_ROWS):
        groups: dict[str, list[tuple[int, Row]]] = defaultdict(list)
        for index, level in depth.items():
            row = sheets[index].rows[edge + inwards * level]
            groups[_likeness(row.text)].append((index, row))
        depth = {}
        for index in (index for group in groups.values() for index in _recurring(group, sheets, at_top)):
            level = peeled.get(index, 0) + 1
            peeled[index] = level
            if level < len(sheets[index].rows) - 1:
                depth[index] = level
    kept = 0 if at_top else len(sheets) - 1
    for index, count in peeled.items():
        rows = sheets[index].rows
        while count and not _stands_apart(rows, count, at_top):
            count -= 1
        if count and index != kept:
            sheets[index].rows = _without_page_numbers(rows[count:] if at_top else rows[:-count])


def _likeness(text: str) -> str:
    return _NOT_LETTERS.sub("", _DIGITS.sub("0", text)).lower()


def _recurring(group: list[tuple[int, Row]], sheets: list[Sheet], at_top: bool) -> list[int]:
    """Return the pages on which a row has its twin within two pages."""
    pages: list[int] = []
    for (page, row), (next_page, twin) in zip(group, group[1:], strict=False):
        if next_page - page > 2 or _SIGNED.match(row.text) or not _differ_by_page(row, twin, next_page - page):
            continue
        height = sheets[page].height
        in_margin = (row.y1 < 0.13 * height if at_top else row.y0 > 0.87 * height) and abs(row.y0 - twin.y0) < 12
        # Where pages are cut short, the footer floats; it then has to recur more often to count.
        if in_margin or (len(group) >= max(3, len(sheets) // 3) and not MARKED_CLAUSE.match(row.text)):
            pages += [page, next_page] if page not in pages[-1:] else [next_page]
    return pages


MARKED_CLAUSE = re.compile(r"\d{1,4}\.[\d ]|\(\w{1,4}\) |[a-z]")


def _differ_by_page(row: Row, twin: Row, pages: int) -> bool:
    """Rows of a long table, or "Schedule 1" and "Schedule 2", look alike too, but their numbers matter."""
    if row.text == twin.text:
        return True
    steps = [int(b[-9:]) - int(a[-9:]) for a, b in zip(*map(_DIGITS.findall, (row.text, twin.text)), strict=False)]
    if not any(steps):
        return True
    if _PAGE_REFERENCE.search(_DIGITS.sub("#", row.text)):
        return True
    return set(steps) <= {0, pages} and not _NUMBERED_PART.match(row.text)


_NUMBERED_PART = re.compile(
    r"(?i)(?:schedule|exhibit|annex|annexure|appendix|article|section|clause|part|attachment|amendment)"
    r"(?: no\.?)? \d+(?!\d|.*[-–] ?\d+$)|\d+[.)]"
)


def _stands_apart(rows: list[Row], count: int, at_top: bool) -> bool:
    """Body text that happens to recur runs straight on into the rest of the page; a header does not."""
    above, below = (rows[count - 1], rows[count]) if at_top else (rows[-count - 1], rows[-count])
    return below.y0 - above.y1 > 0.4 * (above.y1 - above.y0) or below.after_jump
