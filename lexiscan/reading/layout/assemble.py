"""Write the pages' rows out as one text, remembering where each line went."""

import re

from lexiscan.reading.boxes import PageMap
from lexiscan.reading.characters import SOFT_HYPHEN
from lexiscan.reading.document import Document, Page
from lexiscan.reading.layout.furniture import remove_furniture
from lexiscan.reading.layout.grids import find_grids
from lexiscan.reading.layout.hyphens import Hyphens
from lexiscan.reading.layout.order import reading_order
from lexiscan.reading.layout.paragraphs import runs_on, usual_pitch
from lexiscan.reading.lines import PageLayout, TextRow
from lexiscan.reading.tables import make_tables

# Chinese and Japanese put no space between words.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_HYPHENS = "-" + SOFT_HYPHEN


def assemble(layouts: list[PageLayout]) -> Document:
    """Make one document of the pages, as yet without sentences."""
    remove_furniture(layouts)
    for layout in layouts:
        layout.rows = reading_order(layout.rows)
    separators = _separators(layouts)
    pieces: list[str] = []
    pages: list[Page] = []
    maps: list[PageMap] = []
    offset = 0
    for layout, page_separators in zip(layouts, separators, strict=True):
        page_start = offset
        starts, ends, lines = [], [], []
        for row, separator in zip(layout.rows, page_separators, strict=True):
            last = row.cells[-1]
            for cell in row.cells:
                text, after = cell.text, separator if cell is last else " "
                if after == "-" or text[-1] == SOFT_HYPHEN:
                    text, after = text[:-1], after if after == "\n" else ""
                starts.append(offset)
                offset += len(text)
                ends.append(offset)
                offset += len(after)
                pieces += text, after
            lines += row.cells
        pages.append(Page(len(pages) + 1, page_start, offset, layout.ocr, layout.confidence))
        maps.append(PageMap(layout.to_display, starts, ends, lines))
    text = "".join(pieces)
    grids = find_grids(
        text,
        [row for layout in layouts for row in layout.rows],
        [start for page_map in maps for start in page_map.starts],
        [end for page_map in maps for end in page_map.ends],
    )
    return Document(text, [], pages, page_maps=maps, tables=make_tables(text, grids))


def _separators(layouts: list[PageLayout]) -> list[list[str]]:
    """Return what follows each row: a newline, a space, nothing, or "-" for nothing in place of its hyphen."""
    hyphens = Hyphens(lambda: "\n".join([row.text for layout in layouts for row in layout.rows]))
    separators: list[list[str]] = []
    before: TextRow | None = None
    above: TextRow | None = None
    open_separators: list[str] = []
    for layout in layouts:
        page_separators: list[str] = []
        separators.append(page_separators)
        if layout.failure:
            above = None  # what follows a lost page does not continue what came before it
        if not layout.rows:
            continue
        pitch = usual_pitch(layout.rows)
        layout.rows[0].after_jump = True
        for row in layout.rows:
            if above and runs_on(before, above, row, pitch):
                if (last := above.text[-1]) in _HYPHENS:
                    open_separators[-1] = _hyphen_separator(above, row, hyphens)
                else:
                    open_separators[-1] = "" if last > "\u2e7f" and _UNSPACED.match(last + row.text[0]) else " "
                before = above
            else:
                before = None
            page_separators.append("\n")
            above, open_separators = row, page_separators
    opens_paragraph = True
    for layout, page_separators in zip(layouts, separators, strict=True):
        if layout.asides:
            _place_asides(layout, page_separators, 0 if opens_paragraph else len(page_separators))
        opens_paragraph = page_separators[-1] == "\n" if page_separators else opens_paragraph
    if final := next((page_separators for page_separators in reversed(separators) if page_separators), None):
        final[-1] = ""
    return separators


def _hyphen_separator(above: TextRow, below: TextRow, hyphens: Hyphens) -> str:
    if above.text[-1] == SOFT_HYPHEN or hyphens.breaks_word(above.text, below.text):
        return "-"
    return " " if above.text[-2:-1] in " -" or below.text.startswith(("and ", "or ")) else ""


def _place_asides(layout: PageLayout, separators: list[str], failing_that: int) -> None:
    """Put a page's asides at its last paragraph break, where they cut no sentence."""
    place = next((index + 1 for index in reversed(range(len(separators))) if separators[index] == "\n"), failing_that)
    layout.rows[place:place] = layout.asides
    separators[place:place] = ["\n"] * len(layout.asides)
