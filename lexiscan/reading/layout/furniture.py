"""Take running headers, footers and page numbers out of the flow of the text."""

import re
from collections import defaultdict
from itertools import pairwise

from lexiscan.reading.cues import PAGE_NUMBER
from lexiscan.reading.layout.line_numbers import remove_line_numbers
from lexiscan.reading.lines import PageLayout, TextRow

_EDGE_ROWS = 5
_DIGITS = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "x": 10}
_PAGE_REFERENCE = re.compile(r"(?i)\b(?:page|pg\.?|p\.) ?#|# (?:of|/) #")
_BODY_TEXT = re.compile(r"(?i)\d{1,4}\.(?: |\d{1,2}\.? )|\(\w{1,4}\) |in witness|(?:by|name|title|its) ?:|/s/")
_GOES_ON = re.compile(r"[a-z]{2,}[ ,]")
_NUMBERED_PART = re.compile(
    r"(?i)(?:schedule|exhibit|annex|annexure|appendix|article|section|clause|part|attachment|amendment)"
    r"(?: no\.?)? \d+(?!\d|.*[-–] ?\d+$)|\d+[.)]"
)


def remove_furniture(layouts: list[PageLayout]) -> None:
    """Drop line and page numbers and repeated margins. The first page keeps its header and the last its footer."""
    remove_line_numbers(layouts)
    _remove_page_numbers(layouts)
    if len(layouts) > 1:
        _remove_repeats(layouts, at_top=True)
        _remove_repeats(layouts, at_top=False)
        for layout, following in pairwise(layouts):
            _set_interruption_aside(layout, following)
    seen: set[str] = set()
    for layout in layouts:
        if layout.asides:
            layout.asides = [row for row in layout.asides if row.text not in seen]
            seen.update(row.text for row in layout.asides)


def _remove_page_numbers(layouts: list[PageLayout]) -> None:
    """Look everywhere, since a document printed from the web has the original's page numbers in mid-page."""
    found = []
    rows_before = 0
    for page, layout in enumerate(layouts):
        for index, row in [(index, row) for index, row in enumerate(layout.rows) if len(row.text) < 20]:
            if match := PAGE_NUMBER.fullmatch(row.text):
                value = int(match["number"]) if match["number"].isdigit() else _ROMAN.get(match["number"], -2)
                if value < max(1000, len(layouts) + 100):  # years count on too
                    found.append((page, index, rows_before + index, value, match))
        rows_before += len(layout.rows)
    for at in reversed(range(len(found))):
        page, index, place, value, match = found[at]
        rows = layouts[page].rows
        neighbours = sum(
            0 < (other_value - value) * (1 if other_place > place else -1) <= 2
            and (abs(other_place - place) >= 12 or other_page != page)
            for other_page, _, other_place, other_value, _ in found[max(at - 3, 0) : at] + found[at + 1 : at + 4]
        )
        if _is_page_number(layouts[page], index, match, neighbours, plausible=0 < value < page + 100):
            if index + 1 < len(rows):
                rows[index + 1].after_jump = True
            del rows[index]


def _is_page_number(layout: PageLayout, index: int, match: re.Match[str], neighbours: int, *, plausible: bool) -> bool:
    """`neighbours` counts the numbers a page or so away with which this one makes a sequence."""
    rows, row = layout.rows, layout.rows[index]
    height = row.y1 - row.y0
    if match["dressed"] and (row.text[0] in "Pp" or row.text[-1] in "-–—"):
        return True
    if row.text[-1] == ".":  # a clause's number, unless it is centred
        return neighbours > 0 and row.x0 > min(other.x0 for other in rows[max(index - 5, 0) : index + 5]) + 10 * height
    at_edge = index in (0, len(rows) - 1)
    gap = min(row.y0 - rows[index - 1].y1 if index else height, height if at_edge else rows[index + 1].y0 - row.y1)
    apart = gap > 0.4 * height
    in_margin = at_edge and not 0.1 < row.y0 / layout.height < 0.85
    return neighbours > 1 or (neighbours > 0 and (apart or at_edge)) or (in_margin and apart and plausible)


def _remove_repeats(layouts: list[PageLayout], *, at_top: bool) -> None:
    """Peel rows off one edge for as long as they recur there on nearby pages."""
    peeled: dict[int, int] = {}
    pages = [page for page, layout in enumerate(layouts) if layout.rows]
    for depth in range(_EDGE_ROWS + 1):
        groups: dict[str, list[tuple[int, TextRow]]] = defaultdict(list)
        for page in pages:
            if depth < len(rows := layouts[page].rows):
                row = rows[depth if at_top else -1 - depth]
                groups[_likeness(row.text)].append((page, row))
        pages = sorted(page for group in groups.values() for page in _recurring(group, layouts, at_top, depth))
        peeled.update(dict.fromkeys(pages, depth + 1))
    kept = 0 if at_top else len(layouts) - 1
    for page, count in peeled.items():
        rows = layouts[page].rows
        if page == kept or count > _EDGE_ROWS or count == len(rows):  # so much alike is a copy of the page
            continue
        while count and not _stands_apart(rows, count, at_top):
            count -= 1
        layouts[page].rows = rows[count:] if at_top else rows[: len(rows) - count]


def _set_interruption_aside(layout: PageLayout, following: PageLayout) -> None:
    """A footnote, or a header that is there only once, shows by standing between two halves of a sentence."""
    tail, head = layout.rows, following.rows
    top = int(len(head) > 1 and head[0].y1 < 0.1 * following.height and _stands_apart(head, 1, at_top=True))
    if not tail or not head or head[0].text[0].islower():
        top = 0
    if len(head) <= top or not _GOES_ON.match(head[top].text):
        return
    for foot in range(min(_EDGE_ROWS, len(tail))):
        last = tail[-1 - foot].text
        if len(last) >= 45 and (last[-1].isalpha() or last[-1] == ","):
            if not foot or _stands_apart(tail, foot, at_top=False):
                layout.asides += tail[len(tail) - foot :]
                following.asides += head[:top]
                layout.rows, following.rows = tail[: len(tail) - foot], head[top:]
            return


def _likeness(text: str) -> str:
    return _NOT_LETTERS.sub("", _DIGITS.sub("0", text)).lower()


def _recurring(group: list[tuple[int, TextRow]], layouts: list[PageLayout], at_top: bool, depth: int) -> set[int]:
    """Return the pages on which a row has its twin within two pages, and is no part of the contract's body."""
    pages: set[int] = set()
    frequent = len(group) >= max(3, len(layouts) // 3)
    for (page, row), (next_page, twin) in pairwise(group):
        if next_page - page > 2 or _BODY_TEXT.match(row.text) or not _differ_by_page(row, twin, next_page - page):
            continue
        from_edge = (row.y0 if at_top else layouts[page].height - row.y1) / layouts[page].height
        is_sentence = row.text[-1] in ".;," and row.text.count(" ") > 5
        in_margin = from_edge < (0.07 if is_sentence else 0.12) and abs(row.y0 - twin.y0) < 12
        # Where pages are cut short the footer floats, and has to recur more often to count.
        if (
            (depth and (frequent or not is_sentence))
            or in_margin
            or (frequent and (row.text == twin.text or not is_sentence))
        ):
            pages.update((page, next_page))
    return pages


def _differ_by_page(row: TextRow, twin: TextRow, pages: int) -> bool:
    """Rows of a long table, or "Schedule 1" and "Schedule 2", look alike too, but their numbers matter."""
    if row.text == twin.text or _PAGE_REFERENCE.search(_DIGITS.sub("#", row.text)):
        return True
    numbers = zip(_DIGITS.finditer(row.text), _DIGITS.findall(twin.text), strict=False)
    changed = [(mine, int(theirs[-9:]) - int(mine[0][-9:])) for mine, theirs in numbers if mine[0] != theirs]
    if len(changed) != 1:
        return not changed
    number, step = changed[0]
    at_an_end = number.start() < 3 or number.end() > len(row.text) - 3
    return step == pages and at_an_end and not _NUMBERED_PART.match(row.text)


def _stands_apart(rows: list[TextRow], count: int, at_top: bool) -> bool:
    """Body text that happens to recur runs straight on into the rest of the page; a header does not."""
    above, below = (rows[count - 1], rows[count]) if at_top else (rows[-count - 1], rows[-count])
    return below.y0 - above.y1 > 0.4 * (above.y1 - above.y0) or below.after_jump
