"""Read the pages of a PDF or a picture file, running OCR on several at once."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from lexiscan.reading import settings
from lexiscan.reading.boxes import WordFinder
from lexiscan.reading.document import Document, ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.assemble import assemble
from lexiscan.reading.layout.lines import Sheet
from lexiscan.reading.sentences import split_sentences

# A page is either read already, or comes as the OCR work that will read it, on any thread.
PageWork = Sheet | Callable[[], Sheet]
OnPage = Callable[[int, int], None]

LOW_CONFIDENCE = 0.8


class Pages(Protocol):
    count: int
    warnings: list[ReadWarning]

    @property
    def find_words(self) -> WordFinder | None: ...

    def __iter__(self) -> Iterator[PageWork]: ...

    def count_scans(self) -> int: ...


def read_pages(source: Pages, threads: int, on_page: OnPage | None) -> Document:
    deadline = settings.Deadline()
    sheets: list[Sheet] = []
    for sheet in _in_order(iter(source), threads):
        sheets.append(sheet)
        deadline.check()
        if on_page:
            on_page(len(sheets), source.count)
    warnings = source.warnings + [w for number, sheet in enumerate(sheets, 1) if (w := _warning(number, sheet))]
    text, pages, maps = assemble(sheets)
    if not text:
        raise ReadError(" ".join(["No text was found in the file.", *(warning.message for warning in warnings[:1])]))
    return Document(text, split_sentences(text), pages, warnings, maps, source.find_words)


def _in_order(pages: Iterator[PageWork], threads: int) -> Iterator[Sheet]:
    """Yield each page when it is done. Only a few rendered pages wait at a time, which bounds memory."""
    waiting: deque[Any] = deque()
    pool, running = None, 0
    try:
        for work in pages:
            if not isinstance(work, Sheet):
                from concurrent.futures import ThreadPoolExecutor

                pool = pool or ThreadPoolExecutor(threads, "ocr")
                waiting.append(pool.submit(work))
                running += 1
            else:
                waiting.append(work)
            while waiting and (isinstance(waiting[0], Sheet) or waiting[0].done() or running > 2 * threads):
                first = waiting.popleft()
                running -= not isinstance(first, Sheet)
                yield first if isinstance(first, Sheet) else first.result()
        for first in waiting:
            yield first if isinstance(first, Sheet) else first.result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _warning(number: int, sheet: Sheet) -> ReadWarning | None:
    if sheet.failure:
        extent = " in full" if sheet.rows else ""
        return ReadWarning("unreadable_page", f"Page {number} could not be read{extent}: {sheet.failure.rstrip('.')}.")
    if sheet.confidence is not None and sheet.confidence < LOW_CONFIDENCE:
        return ReadWarning("low_ocr_confidence", f"Page {number} is hard to read. Check it against the original.")
    return None
