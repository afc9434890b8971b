"""Find the options of a form that the parties did not tick."""

import re
from collections.abc import Iterator

from lexiscan.reading.cues import MARKER
from lexiscan.reading.document import ReadWarning
from lexiscan.reading.tables import Span

_BOX = re.compile(
    r"(?P<empty>[☐□❏❑◻▢]|\[[ _]{0,3}\]|\( \)|(?<![^\n])_{2,5}(?= \w))|[☒☑⊠⌧🗹🗷✅]|\[[ _]?[xX✓✔✗✘√][ _]?\]|\([X✓✔]\)"
    r"|(?<![^\n])(?:\(x\)|_{1,3}[xX✓✔]_{1,3})"
)
_SIGNS = "☐□❏❑◻▢"
_TYPED_SIGNS = (re.compile(r"\[[ _\]]"), re.compile(r"\( \)"), re.compile(r"_[xX✓✔]_"))
_INSTRUCTION = re.compile(
    r"(?i)\b(?:tick|check|select|mark|choose)(?:ed)? (?:only )?"
    r"(?:one|all|the|as|if|whichever|appropriate|applicable|box)"
)
_SENTENCE_END = re.compile(r"[.;](?= [A-Z]|$)")
_MOST_LINES_BETWEEN = 1
_UNDECIDED = "The contract offers options, and none could be seen to be ticked. Check which of them applies."

Boxes = list[re.Match[str]]


def find_unticked(text: str) -> tuple[list[Span], list[ReadWarning]]:
    """Return the unticked options. An empty box may be a mere bullet, so some other box has to be ticked."""
    if not any(sign in text for sign in _SIGNS) and not any(sign.search(text) for sign in _TYPED_SIGNS):
        return [], []
    groups = list(_groups(text))
    has_ticks = any(not box["empty"] for group in groups for line in group for box in line)
    spans: list[Span] = []
    warnings: list[ReadWarning] = []
    for group in groups:
        boxes = [box for line in group for box in line]
        first = boxes[0].start()
        is_form = _INSTRUCTION.search(text, max(first - 200, 0), first) is not None
        is_lone = len(boxes) == 1 and boxes[0][0] == "☐"
        if any(not box["empty"] for box in boxes) or (has_ticks and (is_form or is_lone)):
            spans += [span for line in group for span in _unticked(text, line)]
        elif is_form:
            warnings = [ReadWarning("no_option_ticked", _UNDECIDED)]
    return spans, warnings


def _groups(text: str) -> Iterator[list[Boxes]]:
    """Yield the boxes of each run of lines that have some, line by line."""
    group: list[Boxes] = []
    for box in _BOX.finditer(text):
        breaks = text.count("\n", group[-1][-1].end(), box.start()) if group else 1
        if breaks > 1 + _MOST_LINES_BETWEEN:
            yield group
            group = []
        if breaks:
            group.append([])
        group[-1].append(box)
    if group:
        yield group


def _unticked(text: str, boxes: Boxes) -> Iterator[Span]:
    """Yield the unticked options of one line. A box stands before its option, unless the line ends with one."""
    start = text.rfind("\n", 0, boxes[0].start()) + 1
    end = found if (found := text.find("\n", boxes[-1].end())) >= 0 else len(text)
    lead = text[start : boxes[0].start()].strip()
    opens_line = not lead or MARKER.fullmatch(lead) is not None
    closes_line = not text[boxes[-1].end() : end].strip(" .;,")
    if len(boxes) == 1 and (opens_line or closes_line):
        if boxes[0]["empty"] and (opens_line or len(boxes[0][0]) == 1):  # "dated [ ]" is a blank
            yield start, end + 1
        return
    if len(boxes[0][0]) > 1 and all(box["empty"] for box in boxes) and not opens_line:
        return
    if closes_line and not opens_line:
        colon = text.rfind(":", start, boxes[0].start())
        edges = [max(colon + 1, start), *(box.end() for box in boxes)]
    else:
        stop = _SENTENCE_END.search(text, boxes[-1].end() + 4, end)
        edges = [*(box.start() for box in boxes), stop.start() if stop else end]
    options = list(zip(edges, edges[1:], boxes, strict=False))
    # Boxes with no words between them belong to the columns of a table.
    if all(len(text[first:last].strip()) > len(box[0]) for first, last, box in options):
        yield from ((first, last) for first, last, box in options if box["empty"])
