"""Write the pages' rows out as one text, remembering where each line went."""

from lexiscan.reading.boxes import PageMap
from lexiscan.reading.characters import SOFT_HYPHEN
from lexiscan.reading.document import Page
from lexiscan.reading.layout.furniture import remove_furniture
from lexiscan.reading.layout.hyphens import Hyphens
from lexiscan.reading.layout.lines import Row, Sheet
from lexiscan.reading.layout.order import reading_order
from lexiscan.reading.layout.paragraphs import runs_on, usual_pitch

_HYPHENS = "-" + SOFT_HYPHEN


def assemble(sheets: list[Sheet]) -> tuple[str, list[Page], list[PageMap]]:
    remove_furniture(sheets)
    for sheet in sheets:
        sheet.rows = reading_order(sheet.rows)
    joints = _joints(sheets)
    pieces: list[str] = []
    pages: list[Page] = []
    maps: list[PageMap] = []
    offset = 0
    for sheet, page_joints in zip(sheets, joints, strict=True):
        page_start, starts, ends, lines = offset, [], [], []
        for row, joint in zip(sheet.rows, page_joints, strict=True):
            last = row.cells[-1]
            for cell in row.cells:
                text, after = cell.text, joint if cell is last else " "
                if after == "-" or text[-1] == SOFT_HYPHEN:
                    text, after = text[:-1], after if after == "\n" else ""
                starts.append(offset)
                offset += len(text)
                ends.append(offset)
                offset += len(after)
                pieces += text, after
            lines += row.cells
        pages.append(Page(len(pages) + 1, page_start, offset, sheet.ocr, sheet.confidence))
        maps.append(PageMap(sheet.to_display, starts, ends, lines))
    return "".join(pieces), pages, maps


def _joints(sheets: list[Sheet]) -> list[list[str]]:
    """Return what follows each row: a newline, a space, nothing, or "-" for nothing in place of its hyphen."""
    hyphens = Hyphens(lambda: "\n".join([row.text for sheet in sheets for row in sheet.rows]))
    joints: list[list[str]] = []
    before: Row | None = None
    above: Row | None = None
    open_joints: list[str] = []
    for sheet in sheets:
        page_joints: list[str] = []
        joints.append(page_joints)
        if sheet.failure:
            above = None  # what follows a lost page does not continue what came before it
        if not sheet.rows:
            continue
        pitch = usual_pitch(sheet.rows)
        sheet.rows[0].after_jump = True
        for row in sheet.rows:
            if above and runs_on(before, above, row, pitch):
                open_joints[-1] = " " if above.text[-1] not in _HYPHENS else _hyphen_joint(above, row, hyphens)
                before = above
            else:
                before = None
            page_joints.append("\n")
            above, open_joints = row, page_joints
    opens_paragraph = True
    for sheet, page_joints in zip(sheets, joints, strict=True):
        if sheet.asides:
            _place_asides(sheet, page_joints, 0 if opens_paragraph else len(page_joints))
        opens_paragraph = page_joints[-1] == "\n" if page_joints else opens_paragraph
    if last := next((page_joints for page_joints in reversed(joints) if page_joints), None):
        last[-1] = ""
    return joints


def _hyphen_joint(above: Row, below: Row, hyphens: Hyphens) -> str:
    if above.text[-1] == SOFT_HYPHEN or hyphens.breaks_word(above.text, below.text):
        return "-"
    return " " if above.text[-2:-1] in " -" or below.text.startswith(("and ", "or ")) else ""


def _place_asides(sheet: Sheet, joints: list[str], failing_that: int) -> None:
    """Put a page's asides at its last paragraph break, where they cut no sentence."""
    place = next((index + 1 for index in reversed(range(len(joints))) if joints[index] == "\n"), failing_that)
    sheet.rows[place:place] = sheet.asides
    joints[place:place] = ["\n"] * len(sheet.asides)
