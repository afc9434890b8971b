"""The result of reading a file."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from lexiscan.reading.boxes import PageMap, WordFinder
from lexiscan.reading.tables import Table, TableCell
from lexiscan.reading.word_boxes import PdfWords

READER_VERSION = 3


@dataclass(frozen=True)
class Page:
    """A page's share of the text. `confidence` runs from 0 to 1, and is None where OCR read nothing."""

    number: int
    start: int
    end: int
    ocr: bool = False
    confidence: float | None = None


@dataclass(frozen=True)
class ReadWarning:
    """Something about the reading that a reviewer should know."""

    code: str
    message: str


@dataclass
class Document:
    """A file's text. Every offset counts characters of `text`; a format without pages has one page."""

    text: str
    sentences: list[tuple[int, int]]
    pages: list[Page]
    warnings: list[ReadWarning] = field(default_factory=list)
    page_maps: list[PageMap] = field(default_factory=list, repr=False, compare=False)
    find_words: WordFinder | None = field(default=None, repr=False, compare=False)
    tables: list[Table] = field(default_factory=list, repr=False)
    # The day on which an e-signing certificate says that signing was completed, in ISO form.
    signed_on: str | None = None

    def cell_at(self, offset: int) -> TableCell | None:
        """Return the table cell that holds this character, if one does."""
        index = bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1
        return self._cells[index] if index >= 0 and offset < self._cells[index].end else None

    @cached_property
    def _cells(self) -> list[TableCell]:
        return sorted((cell for table in self.tables for cell in table.cells()), key=lambda cell: cell.start)

    def page_of(self, offset: int) -> int:
        """Return the number of the page that holds this character."""
        index = max(bisect_right(self.pages, offset, key=lambda page: page.start) - 1, 0)
        while index and self.pages[index].start == self.pages[index].end:
            index -= 1
        return index + 1

    def boxes(self, start: int, end: int) -> list[list[float]]:
        """Return one [x0, y0, x1, y1] for each line of the span on its first page, in points as displayed."""
        if not self.page_maps or start >= end:
            return []
        index = self.page_of(start) - 1
        return self.page_maps[index].boxes(self.text, start, end, index, self.find_words)

    def layout(self) -> dict[str, Any]:
        """Return, ready for JSON, all that `restore` needs beside the text and the sentences."""
        return {
            "pages": [asdict(page) for page in self.pages],
            "warnings": [asdict(warning) for warning in self.warnings],
            "maps": [page_map.to_json() for page_map in self.page_maps],
            "tables": [table.grid for table in self.tables],
            "signed_on": self.signed_on,
        }

    @classmethod
    def restore(
        cls, text: str, sentences: Iterable[Sequence[int]], layout: dict[str, Any], original: Callable[[], bytes]
    ) -> "Document":
        """Rebuild a document. `original` is called only when a box has to be looked up in a PDF's text layer."""
        return cls(
            text,
            [(start, end) for start, end in sentences],
            [Page(**page) for page in layout["pages"]],
            [ReadWarning(**warning) for warning in layout["warnings"]],
            [PageMap.from_json(page_map) for page_map in layout["maps"]],
            PdfWords(original),
            [
                Table(text, [[span and (span[0], span[1]) for span in row] for row in grid])
                for grid in layout.get("tables", ())
            ],
            layout.get("signed_on"),
        )
