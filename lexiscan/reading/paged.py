"""Read the pages of a PDF or a picture file, running OCR on several at once."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Protocol

from lexiscan.reading import settings
from lexiscan.reading.boxes import WordFinder
from lexiscan.reading.document import Document, ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.assemble import assemble
from lexiscan.reading.lines import PageLayout

# A page is either read already, or comes as the OCR work that will read it, on any thread.
PageWork = PageLayout | Callable[[], PageLayout]
OnPage = Callable[[int, int], None]

LOW_CONFIDENCE = 0.8


class PageSource(Protocol):
    """A file that has pages."""

    count: int
    warnings: list[ReadWarning]

    @property
    def find_words(self) -> WordFinder | None: ...

    def __iter__(self) -> Iterator[PageWork]: ...

    def count_scans(self) -> int: ...


def read_pages(source: PageSource, threads: int, on_page: OnPage) -> Document:
    """Read every page, and make one document of them."""
    deadline = settings.TimeLimit()
    layouts: list[PageLayout] = []
    for layout in _in_order(iter(source), threads):
        layouts.append(layout)
        deadline.check()
        on_page(len(layouts), source.count)
    warnings = source.warnings + [w for number, layout in enumerate(layouts, 1) if (w := _warning(number, layout))]
    document = assemble(layouts)
    if not document.text:
        raise ReadError(" ".join(["No text was found in the file.", *(warning.message for warning in warnings[:1])]))
    return replace(document, warnings=warnings, find_words=source.find_words)


def _in_order(pages: Iterator[PageWork], threads: int) -> Iterator[PageLayout]:
    """Yield each page when it is done. Only a few rendered pages wait at a time, which bounds memory."""
    waiting: deque[Any] = deque()
    pool = None
    running = 0
    try:
        for work in pages:
            if not isinstance(work, PageLayout):
                from concurrent.futures import ThreadPoolExecutor

                pool = pool or ThreadPoolExecutor(threads, "ocr")
                waiting.append(pool.submit(work))
                running += 1
            else:
                waiting.append(work)
            while waiting and (isinstance(waiting[0], PageLayout) or waiting[0].done() or running > 2 * threads):
                first = waiting.popleft()
                running -= not isinstance(first, PageLayout)
                yield first if isinstance(first, PageLayout) else first.result()
        for first in waiting:
            yield first if isinstance(first, PageLayout) else first.result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _warning(number: int, layout: PageLayout) -> ReadWarning | None:
    if layout.failure:
        extent = " in full" if layout.rows else ""
        return ReadWarning("unreadable_page", f"Page {number} could not be read{extent}: {layout.failure.rstrip('.')}.")
    if layout.confidence is not None and layout.confidence < LOW_CONFIDENCE:
        return ReadWarning("low_ocr_confidence", f"Page {number} is hard to read. Check it against the original.")
    if layout.had_struck_words:
        return ReadWarning(
            "struck_out_on_scan", f"Words that look struck out on page {number} were left out. Check it."
        )
    return None
