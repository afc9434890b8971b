"""Cut spans out of a document's text, keeping its pages, boxes and tables in step."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from lexiscan.reading.boxes import PageMap
from lexiscan.reading.document import Document
from lexiscan.reading.lines import Line
from lexiscan.reading.tables import Span, make_tables


def cut(document: Document, spans: list[Span]) -> Document:
    """Return the document without these spans, which may overlap."""
    if not spans:
        return document
    kept = _Kept(document.text, spans)
    if not kept.text:
        return document
    grids = [[[span and kept.span(*span) for span in row] for row in table.grid] for table in document.tables]
    return replace(
        document,
        text=kept.text,
        pages=[replace(page, start=kept.offset(page.start), end=kept.offset(page.end)) for page in document.pages],
        page_maps=[_cut_map(document.text, page_map, kept) for page_map in document.page_maps],
        tables=make_tables(kept.text, grids),
    )


class _Kept:
    """What is left of a text, and where each old offset now lies."""

    def __init__(self, text: str, spans: list[Span]) -> None:
        self._parts: list[Span] = []
        done = 0
        for start, end in [*sorted(spans), (len(text), len(text))]:
            self._keep(text, done, min(start, len(text)))
            done = max(done, end)
        while self._parts and text[self._parts[-1][1] - 1].isspace():
            self._trim()
        self._starts = [start for start, _ in self._parts]
        self._offsets = list(accumulate((end - start for start, end in self._parts), initial=0))
        self.text = "".join(text[start:end] for start, end in self._parts)

    def _keep(self, text: str, start: int, end: int) -> None:
        """Keep a part, leaving no doubled space, empty line or space before a stop where it meets the last."""
        while start < end and self._parts and text[self._parts[-1][1] - 1] == " " and text[start] in " \n.;":
            self._trim()
        while start < end and text[start].isspace() and (not self._parts or text[self._parts[-1][1] - 1] == "\n"):
            start += 1
        if start < end:
            self._parts.append((start, end))

    def _trim(self) -> None:
        start, end = self._parts.pop()
        if end - start > 1:
            self._parts.append((start, end - 1))

    def offset(self, old: int) -> int:
        index = bisect_right(self._starts, old) - 1
        return 0 if index < 0 else self._offsets[index] + min(old, self._parts[index][1]) - self._starts[index]

    def span(self, start: int, end: int) -> Span | None:
        first = self.offset(start)
        words = re.search(r"(?s)\S(?:.*\S)?", self.text[first : self.offset(end)])
        return (first + words.start(), first + words.end()) if words else None

    def parts(self, start: int, end: int) -> list[Span]:
        """Return the old offsets of what is left of a span."""
        near = self._parts[max(bisect_right(self._starts, start) - 1, 0) : bisect_right(self._starts, end)]
        return [(max(first, start), min(last, end)) for first, last in near if first < end and last > start]


def _cut_map(text: str, old: PageMap, kept: _Kept) -> PageMap:
    new = PageMap(old.to_display, [], [], [])
    for start, end, line in zip(old.starts, old.ends, old.lines, strict=True):
        for first, last in kept.parts(start, end):
            if span := kept.span(first, last):
                new.starts.append(span[0])
                new.ends.append(span[1])
                is_whole = (first, last) == (start, end)
                new.lines.append(line if is_whole else _part_of(line, text[start:end], first - start, last - start))
    return new


def _part_of(line: Line, text: str, first: int, last: int) -> Line:
    """Return the part of a line between two of its characters. Without word edges, its ends are estimates."""
    if line.word_edges:
        words = zip(re.finditer(r"\S+", text), line.word_edges, strict=False)
        if edges := [edge for word, edge in words if word.end() > first and word.start() < last]:
            return replace(line, x0=edges[0][0], x1=edges[-1][1], word_edges=edges)
    unit = (line.x1 - line.x0) / len(text)
    return replace(line, x0=line.x0 + unit * first, x1=line.x0 + unit * last, word_edges=None)
