"""Take the line numbers out of the margins of pleadings and drafts."""

import re
from dataclasses import replace
from heapq import merge
from itertools import pairwise

from lexiscan.reading.lines import Line, PageLayout, TextRow, group_rows

_NUMBER = re.compile(r"\d{1,4}(?= |$)")
_FEWEST = 4

# A row's index, the number at its edge, and the line that holds the number.
_Numbered = tuple[int, int, Line]


def remove_line_numbers(layouts: list[PageLayout]) -> None:
    """Drop numbers that count the lines. Those of a list or a table count items, and stay."""
    for side in (0, -1):
        counted = [(layout, run) for layout in layouts if (run := _counting_run(layout.rows, side))]
        places = {round(run[-1][2].x0 / 20) for layout, run in counted if _counts_lines(layout.rows, run, side)}
        for layout, run in counted:
            # A page of signatures shows no wrapped lines, but has its numbers where the other pages do.
            if round(run[-1][2].x0 / 20) in places and _is_in_margin(layout.rows, run, side):
                numbers = {id(line) for _, _, line in run}
                rows = [row for row in layout.rows if not row.is_ruled]
                lines = (_rest(cell) if id(cell) in numbers else cell for row in rows for cell in row.cells)
                ruled = [row for row in layout.rows if row.is_ruled]
                layout.rows = list(
                    merge(group_rows([line for line in lines if line.text]), ruled, key=lambda row: row.y0)
                )


def _counting_run(rows: list[TextRow], side: int) -> list[_Numbered]:
    """Return the longest run of numbers at one edge that go up in steps of one, five or ten."""
    edges = [
        (index, row.cells[side]) for index, row in enumerate(rows) if row.text[side].isdigit() and not row.is_ruled
    ]
    if len(edges) < _FEWEST - 1:
        return []
    longest: list[_Numbered] = []
    for step in (1, 5, 10):
        runs: dict[int, list[_Numbered]] = {}
        for index, line in edges:
            if number := _NUMBER.fullmatch(line.text) if side else _NUMBER.match(line.text):
                value = int(number[0])
                run = runs.get(value - step, [])
                if run and abs(run[-1][2].x0 - line.x0) < 1.5 * (line.y1 - line.y0):
                    runs[value] = runs.pop(value - step)
                    run.append((index, value, line))
                elif value % step == 0:
                    runs.setdefault(value, [(index, value, line)])
        run = max(runs.values(), key=len, default=[])
        if len(run) >= _FEWEST - (step > 1) and len(run) > len(longest):
            longest = run
    return longest


def _is_in_margin(rows: list[TextRow], run: list[_Numbered], side: int) -> bool:
    numbers = {id(line) for _, _, line in run}
    others = [cell for row in rows[run[0][0] : run[-1][0] + 1] for cell in row.cells if id(cell) not in numbers]
    if side:
        edge = min(line.x0 for _, _, line in run)
        return all(cell.x1 < edge for cell in others)
    edge = max(line.x0 for _, _, line in run)
    return all(cell.x0 > edge + 2 for cell in others)


def _counts_lines(rows: list[TextRow], run: list[_Numbered], side: int) -> bool:
    """Line numbers stand beside the middles of sentences, or beside nothing, at even distances."""
    if not _is_in_margin(rows, run, side) or sum(len(rows[index].cells) > 2 for index, _, _ in run) > len(run) / 2:
        return False
    step = run[1][1] - run[0][1]
    gaps = [below.y1 - above.y1 for (_, _, above), (_, _, below) in pairwise(run)]
    is_even = max(gaps) < 1.2 * min(gaps)
    is_regular = is_even or all(abs(below[0] - above[0] - step) <= 1 for above, below in pairwise(run))
    texts = [
        rows[index].text.rstrip("0123456789 ") if side else _NUMBER.sub("", rows[index].text, 1).strip()
        for index, _, _ in run
    ]
    bare = sum(not text for text in texts)
    between = [row.text.lstrip("0123456789 ") for row in rows[run[0][0] : run[-1][0] + 1]]
    wraps = sum(
        len(above) > 40 and above[-1] not in ".;:" and below[:1].islower() for above, below in pairwise(between)
    )
    if step > 1:
        return is_regular and wraps >= 2 and run[-1][0] - run[0][0] >= 2 * len(run)
    mid_sentence = any(text[:1].islower() for text in texts)
    return is_regular and ((wraps >= 1 and mid_sentence) or (is_even and bare >= 5 and len(run) >= 15))


def _rest(line: Line) -> Line:
    """Return a line without the number that opens it."""
    number, _, text = line.text.partition(" ")
    edges = line.word_edges[1:] if line.word_edges else None
    left = edges[0][0] if edges else line.x0 + (line.x1 - line.x0) * (len(number) + 1) / len(line.text)
    return replace(line, text=text, x0=left, word_edges=edges)
