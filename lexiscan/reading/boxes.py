"""From character offsets back to places on a page."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lexiscan.reading.lines import Line, Matrix, transform

# Gives the words of one line of a text layer, by page index, as (letters, left, right).
WordFinder = Callable[[int, Matrix, Line, str], list[tuple[int, float, float]]]


@dataclass
class PageMap:
    """The lines of one page, each with the offset at which it stands in the text."""

    to_display: Matrix
    starts: list[int]
    ends: list[int]
    lines: list[Line]

    def boxes(self, text: str, start: int, end: int, page: int, find_words: WordFinder | None) -> list[list[float]]:
        boxes: list[list[float]] = []
        for index in range(bisect_right(self.ends, start), bisect_right(self.starts, end - 1)):
            line, shown = self.lines[index], text[self.starts[index] : self.ends[index]]
            first, last = max(start - self.starts[index], 0), end - self.starts[index]
            left, right = line.x0, line.x1
            if first or last < len(shown):
                if line.word_edges:
                    words = [(len(word), *edges) for word, edges in zip(shown.split(), line.word_edges, strict=False)]
                else:
                    words = find_words(page, self.to_display, line, shown) if find_words else []
                words = words or [(max(_letters(shown), 1), left, right)]
                left = _position(words, _letters(shown[:first]), opening=True)
                right = max(left, _position(words, _letters(shown[:last]), opening=False))
            if boxes and boxes[-1][1] < (line.y0 + line.y1) / 2 < boxes[-1][3] and left >= boxes[-1][0]:
                x0, y0, x1, y1 = boxes[-1]
                boxes[-1] = [x0, min(y0, line.y0), max(x1, right), max(y1, line.y1)]
            else:
                boxes.append([left, line.y0, right, line.y1])
        return [[round(edge, 1) for edge in transform((a, b, c, d), self.to_display)] for a, b, c, d in boxes]

    def to_json(self) -> dict[str, Any]:
        lines = [
            [start, end, line.x0, line.y0, line.x1, line.y1, *(x for edges in line.word_edges or () for x in edges)]
            for start, end, line in zip(self.starts, self.ends, self.lines, strict=True)
        ]
        return {"to_display": list(self.to_display), "lines": lines}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "PageMap":
        rows = stored["lines"]
        lines = [
            Line("", x0, y0, x1, y1, list(zip(edges[::2], edges[1::2], strict=True)))
            for _, _, x0, y0, x1, y1, *edges in rows
        ]
        return cls(tuple(stored["to_display"]), [row[0] for row in rows], [row[1] for row in rows], lines)


def _letters(text: str) -> int:
    return len(text) - text.count(" ")


def _position(words: list[tuple[int, float, float]], letters: int, *, opening: bool) -> float:
    """Return x after so many letters. Between two words, a span opens at the next and closes at the last."""
    for length, left, right in words:
        if letters < length or (letters == length and not opening):
            return left + (right - left) * letters / length
        letters -= length
    return words[-1][2]
