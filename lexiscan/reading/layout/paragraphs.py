"""Decide where a line break is only the edge of the column, and where it ends a paragraph."""

import math
import re
from itertools import pairwise

from lexiscan.reading.characters import SOFT_HYPHEN
from lexiscan.reading.cues import DANGLING_WORDS, LEADING_ABBREVIATIONS, MARKER, NUMBER_ABBREVIATIONS, SIGNING_LABEL
from lexiscan.reading.lines import TextRow

_ENDS_ITEM = re.compile(r"(?:[.:;!?。！？।][\"”’')\]]{0,2}|[;,] (?:and|or|and/or),?)$")
_MAY_END_ITEM = frozenset("。！？।.:;!?\"”’')]dr,")
_FIELD = re.compile(r"[A-Z][\w./-]{0,20}(?: [\w./-]{1,20}){0,2} ?: ")
_TYPED_BOX = re.compile(r"(?:\([ X]\)|\[[ xX]?\]|_[_xX]{1,4}) \w")
_CONTENTS_ENTRY = re.compile(r"\. ?\. ?\. {0,2}\d{1,3}$")
_SHORTEST_FULL_LINE = 22


def usual_pitch(rows: list[TextRow]) -> float:
    """Return the distance between baselines inside a paragraph, in line heights."""
    pitches = sorted(
        [
            (below.y1 - above.y1) / (above.y1 - above.y0)
            for above, below in pairwise(rows)
            if below.text[0].islower() and below.y1 > above.y1 > above.y0
        ]
    )
    return min(pitches[len(pitches) // 2], 2.5) if pitches else 1.25


def runs_on(before: TextRow | None, above: TextRow, below: TextRow, pitch: float) -> bool:
    """Say whether `below` goes on with the paragraph of `above`. `before` is that paragraph's line before."""
    if above.is_ruled or below.is_ruled or above.cells[-1].goes_on:
        return not (above.is_ruled or below.is_ruled)
    text, following = above.text, below.text
    last, height = text[-1], above.y1 - above.y0
    step = pitch if below.after_jump else (below.y1 - above.y1) / (height or 1)
    finished = last in _MAY_END_ITEM and _ENDS_ITEM.search(text, max(len(text) - 9, 0)) is not None
    if finished and last == "." and _ends_in_abbreviation(text, following):
        finished = False

    # Lower case, unless it is an item's letter, nearly always goes on from the line above.
    if following[0].islower() and not (following[1:2] in ".)" or (following[0] in "ivx" and MARKER.match(following))):
        if finished:
            return step < 1.3 * pitch and ((last == "." and len(text) >= 45) or _is_full(before, above, below))
        return before is not None or (0 < step < 3.2 and not _is_list(above, below))
    if last == SOFT_HYPHEN:
        return True
    if _TYPED_BOX.match(following) and (finished or _TYPED_BOX.match(text)):
        return False

    # Otherwise the two must be as close as the lines of a paragraph are.
    if before and not above.after_jump:
        pitch = max(pitch, min((above.y1 - before.y1) / (height or 1), 2.5))
    ends_mid_phrase = not finished and (last == "," or text[text.rfind(" ") + 1].islower()) and len(text) >= 45
    if not 0 < step < max(1.3 * pitch, 1.75 if ends_mid_phrase else 0) or SIGNING_LABEL.match(following):
        return False
    if len(below.cells) > 1 and _opens_with_label(above, below):
        return False
    in_prose = not finished and len(above.cells[0].text) > 60 and len(below.cells[0].text) > 30
    if (before is None and _is_table_row(above)) or (_is_table_row(below) and not in_prose):
        return False
    return _follows_stop(before, above, below) if finished else _follows_open_line(before, above, below)


def _follows_stop(before: TextRow | None, above: TextRow, below: TextRow) -> bool:
    """A new sentence stays in the paragraph only if the line was full and nothing marks a fresh start."""
    if MARKER.match(below.text) or _FIELD.match(below.text) or not _is_full(before, above, below):
        return False
    if below.after_jump:
        return len(above.text) >= 45
    hangs = before is None and MARKER.match(above.text) is not None
    return hangs or below.x0 <= above.x0 + 0.5 * (above.y1 - above.y0)


def _follows_open_line(before: TextRow | None, above: TextRow, below: TextRow) -> bool:
    text, following = above.text, below.text
    if text[-1] == ".":  # an abbreviation
        return True
    marked, full = MARKER.match(following) is not None, _is_full(before, above, below)
    if text.rpartition(" ")[2] in DANGLING_WORDS and len(text) > _SHORTEST_FULL_LINE and (full or not marked):
        return True
    if not marked:
        after_comma = text[-1] == "," and len(text) >= 70 and below.x0 < above.x0 + above.y1 - above.y0
        if after_comma or following[0].islower() or (below.after_jump and _is_cut_off(before, text, following)):
            return True
    return full and not _parts_blocks(before, above, below, marked)


def _is_cut_off(before: TextRow | None, text: str, following: str) -> bool:
    """A page may end in mid-sentence on a short line, as one printed from the web does."""
    if following.isupper():
        return False
    if before is None:
        return text[-1].islower() and sum(word.islower() for word in text.split()) > 1 and not following.istitle()
    return len(following) >= 45 and not text.endswith(("]", "*"))


def _ends_in_abbreviation(text: str, following: str) -> bool:
    word = text[text.rfind(" ") + 1 : -1]
    if len(word) < 2 or word.islower():  # "Article V." and "by bus." end their sentences
        return False
    return word.lower() in LEADING_ABBREVIATIONS or (word.lower() in NUMBER_ABBREVIATIONS and following[0].isdigit())


def _is_list(above: TextRow, below: TextRow) -> bool:
    """Table rows, and short items such as web addresses, may open in lower case too."""
    if len(above.text) < 80 and _is_table_row(below):
        return True
    return above.text[0].islower() and len(above.text) < 45 and not _is_full(None, above, below)


def _is_full(before: TextRow | None, above: TextRow, below: TextRow) -> bool:
    """Say whether the next word would not have fitted on this line."""
    if above.margin == math.inf or len(above.text) < _SHORTEST_FULL_LINE:
        return False
    first = below.cells[0]
    letter = (above.x1 - above.x0) / len(above.text)
    word = first.text.find(" ") if " " in first.text else len(first.text)
    reach = above.x1 + 1.25 * letter * (word + 3)
    if reach > above.margin:
        return len(above.text) >= 45 or above.x0 - below.x0 < 10 * letter or below.after_jump
    # A paragraph that is indented on the right has a margin of its own.
    neighbours = [row.x1 for row in (before, below) if row and len(row.text) >= 50]
    return len(above.text) >= 50 and bool(neighbours) and abs(max(neighbours) - above.x1) < reach - above.x1


def _parts_blocks(before: TextRow | None, above: TextRow, below: TextRow, marked: bool) -> bool:
    """A line may reach the margin by chance. Look for other signs that its block ends there."""
    text, following = above.text, below.text
    if (SIGNING_LABEL.match(text) and len(text) < 70) or _CONTENTS_ENTRY.search(text, max(len(text) - 12, 0)):
        return True
    if _FIELD.match(following) and (before is None and len(text) < 70):
        return True
    if marked and (len(below.cells) > 1 or (before is None and MARKER.match(text) and len(text) < 70)):
        return True
    if not 0.8 < (below.y1 - below.y0) / (above.y1 - above.y0 or 1) < 1.25:
        return True
    if before is None and len(text) < 70 and text.isupper() and following[0].isupper() and not following.isupper():
        return True
    return below.after_jump and len(following) < 45 and following.isupper() and not text.isupper()


def _opens_with_label(above: TextRow, below: TextRow) -> bool:
    """Say whether a row is a label beside a value that starts under the value of the row above."""
    label, value = below.cells[:2]
    height = label.y1 - label.y0
    is_label = label.text[0].isupper() and value.x0 - label.x1 > height and not MARKER.fullmatch(label.text)
    return is_label and any(abs(cell.x0 - value.x0) < 0.2 * height for cell in above.cells)


def _is_table_row(row: TextRow) -> bool:
    """A number set off from its clause, or the loose spacing of justified text, does not make a table."""
    if len(row.cells) == 1:
        return False
    cells = row.cells[1:] if MARKER.fullmatch(row.cells[0].text) else row.cells
    if len(cells[-1].text) > 45:
        return False
    wide = 1.5 * (cells[0].y1 - cells[0].y0)
    return any(right.x0 - left.x1 > wide for left, right in pairwise(cells))
