"""Word positions in a PDF's text layer, looked up only for the pages on which a box is wanted."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from lexiscan.reading.characters import clean
from lexiscan.reading.lines import IDENTITY, Line, Matrix, compose, invert, transform
from lexiscan.reading.pdf_files import open_with_attachments

TEXT_FLAGS = 64  # MuPDF's TEXT_MEDIABOX_CLIP: nothing that lies outside the page


class PdfWords:
    """Finds where the words of a line stand in the original file."""

    def __init__(self, original: Callable[[], bytes], text_pages: dict[int, Any] | None = None) -> None:
        """`text_pages` holds, by index, unrotated pages that have been parsed already."""
        self._original = original
        self._text_pages = {} if text_pages is None else text_pages
        self._pdf: Any = None
        self._words: dict[int, dict[int, list[Any]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PdfWords, (self._original,)

    def __call__(self, index: int, to_display: Matrix, line: Line, shown: str) -> list[tuple[int, float, float]]:
        """Return the run of words that spells `shown`, on the line's baseline and nearest to its start."""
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
        if index in self._text_pages:
            text_page, rotation = self._text_pages.pop(index), IDENTITY
        else:
            self._pdf = self._pdf or open_with_attachments(self._original())
            page = self._pdf[index]
            text_page, rotation = page.get_textpage(flags=TEXT_FLAGS), page_rotation(page)
        return index_words(text_page, compose(rotation, invert(to_display)))


def page_rotation(page: Any) -> Matrix:
    """Return the turn with which a page is displayed."""
    if not page.rotation:
        return IDENTITY
    turn = page.rotation_matrix
    return turn.a, turn.b, turn.c, turn.d, turn.e, turn.f


def index_words(text_page: Any, to_upright: Matrix) -> dict[int, list[Any]]:
    """Return a page's words as (x0, y0, x1, y1, text, ...), filed by the height of their middles."""
    words = text_page.extractWORDS()
    if to_upright != IDENTITY:
        words = [(*transform(word[:4], to_upright), *word[4:]) for word in words]
    index = defaultdict(list)
    for word in words:
        index[int(word[1] + word[3]) // 2].append(word)
    return index


def words_between(words: dict[int, list[Any]], y0: float, y1: float) -> list[Any]:
    """Return the words whose middles lie between two heights."""
    return [word for y in range(int(y0), min(int(y1), int(y0) + 200) + 1) for word in words.get(y, ())]


def _as_shown(word: str) -> str:
    return word if word.isascii() and word.isprintable() else clean(word).replace(" ", "")
