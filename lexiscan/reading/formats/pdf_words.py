"""Word positions in a PDF's text layer, looked up only for the pages on which a box is wanted."""

from collections.abc import Callable
from typing import Any

from lexiscan.reading.characters import clean
from lexiscan.reading.layout.lines import Line, Matrix


class PdfWords:
    def __init__(self, original: Callable[[], bytes], text_pages: dict[int, Any] | None = None) -> None:
        """`text_pages` holds, by index, unrotated pages that have been parsed already."""
        self._original = original
        self._text_pages = text_pages or {}
        self._pdf: Any = None
        self._words: dict[int, dict[int, list[Any]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PdfWords, (self._original,)

    def __call__(self, index: int, to_display: Matrix, line: Line, shown: str) -> list[tuple[int, float, float]]:
        """Return the run of words that spells `shown`, on the line's baseline and nearest to its start."""
        from lexiscan.reading.formats.pdf_text import words_between

        if index not in self._words:
            self._words[index] = self._load(index, to_display)
        middle, reach = (line.y0 + line.y1) / 2, 0.3 * (line.y1 - line.y0)
        near = sorted(words_between(self._words[index], middle - reach, middle + reach))
        words = [(text, word[0], word[2]) for word in near if (text := _as_shown(word[4]))]
        wanted = shown.replace(" ", "")
        openings = [first for first, word in enumerate(words) if wanted[:1] == word[0][0]]
        for first in sorted(openings, key=lambda first: abs(words[first][1] - line.x0))[:3]:
            run, spelled = [], ""
            for text, left, right in words[first:]:
                run.append((len(text), left, right))
                spelled += text
                if len(spelled) >= len(wanted):
                    break
            if spelled.startswith(wanted):
                return run
        return []

    def _load(self, index: int, to_display: Matrix) -> dict[int, list[Any]]:
        from lexiscan.reading.formats.pdf import open_pdf
        from lexiscan.reading.formats.pdf_text import TEXT_FLAGS, index_words, page_rotation
        from lexiscan.reading.layout.lines import IDENTITY, compose, invert

        if index in self._text_pages:
            text_page, rotation = self._text_pages.pop(index), IDENTITY
        else:
            self._pdf = self._pdf or open_pdf(self._original())
            page = self._pdf[index]
            text_page, rotation = page.get_textpage(flags=TEXT_FLAGS), page_rotation(page)
        return index_words(text_page, compose(rotation, invert(to_display)))


def _as_shown(word: str) -> str:
    return word if word.isascii() and word.isprintable() else clean(word).replace(" ", "")
