"""Read a PDF, taking each page from its text layer, from OCR or from both."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import pymupdf

from lexiscan.reading import settings
from lexiscan.reading.document import ReadWarning
from lexiscan.reading.errors import ReadError, password_refusal
from lexiscan.reading.formats.pdf_text import read_text_layer
from lexiscan.reading.formats.pdf_triage import has_pictures, looks_garbled, shows_more_than_text
from lexiscan.reading.lines import IDENTITY, PageLayout
from lexiscan.reading.paged import PageWork
from lexiscan.reading.pdf_files import append_attachments, is_portfolio, load_mupdf, may_have_attachments
from lexiscan.reading.word_boxes import PdfWords

_KEPT_TEXT_PAGES = 40  # about 15 MB; saves parsing a page again when a box is wanted
# MuPDF carries on past damage, and tells of it only in its log.
_LOST_DATA = re.compile(r"(?i)zlib error|premature end|truncated|jpeg error|not a stream|cannot decode")
_ANY_FAULT = re.compile(r"(?i)error|corrupt|premature|cannot (?:load|find object|read|decode)|not a stream")
_PICTURE = re.compile(rb"/Image(?![BCI])")
_PDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)


def open_pdf(data: bytes) -> pymupdf.Document:
    """Open a PDF, or raise ReadError with the reason why it cannot be read."""
    try:
        pdf: pymupdf.Document = load_mupdf().open(stream=data, filetype="pdf")
        locked, pages = pdf.needs_pass, 0 if pdf.needs_pass else pdf.page_count
    except _PDF_ERRORS as error:
        raise _damage_refusal(data) from error
    if locked:
        raise password_refusal("PDF")
    if not pages or _is_cut_short(data, pdf):
        raise _damage_refusal(data)
    settings.PAGES.check(pages, f"With {pages:,} pages, the PDF is")
    if pdf.xref_get_key(pdf.pdf_catalog(), "NeedsRendering")[1] == "true":
        raise ReadError("The PDF is a dynamic form that only Adobe's software can show. Print it to PDF and add that.")
    return pdf


def _is_cut_short(data: bytes, pdf: pymupdf.Document) -> bool:
    """A broken cross-reference table can be rebuilt, but not a file that stops in the middle of its content."""
    if not pdf.is_repaired:
        return False
    tail = data[data.rfind(b"endobj") + len(b"endobj") :]
    if b"%%EOF" in tail or b"xref" in tail:
        return False
    # It stops between two objects, so it is whole if nothing that it refers to is missing.
    numbers = (int(number) for xref in range(1, pdf.xref_length()) for number in _references(pdf, xref))
    return bool(tail.strip()) or any(n >= pdf.xref_length() or _source(pdf, n) == "null" for n in numbers)


def _references(pdf: pymupdf.Document, xref: int) -> list[str]:
    return re.findall(r"\b(\d{1,9}) 0 R\b", _source(pdf, xref))


def _source(pdf: pymupdf.Document, xref: int) -> str:
    try:
        return str(pdf.xref_object(xref, compressed=True))
    except _PDF_ERRORS:
        return "null"


def _damage_refusal(data: bytes) -> ReadError:
    if b"%%EOF" not in data[-2048:]:
        return ReadError("The PDF is truncated: it was cut short, as by an interrupted download. Ask for a new copy.")
    if b"/Encrypt" in data[-2048:]:
        return password_refusal("PDF")
    return ReadError("The PDF is damaged and has no pages that can be read. Ask for a new copy.")


class PdfPages:
    """The pages of a PDF, followed by those of the PDFs and pictures attached to it."""

    def __init__(self, data: bytes) -> None:
        self._pdf = open_pdf(data)
        self.warnings: list[ReadWarning] = []
        try:
            # Attachments that are no pages are sources of their own, if the file's bytes show that it has some.
            is_whole = not append_attachments(self._pdf) or (may_have_attachments(data) and not is_portfolio(self._pdf))
        except _PDF_ERRORS:
            is_whole = False
        if not is_whole:
            message = "Files attached inside the PDF were not read. Save them from it and add them separately."
            self.warnings.append(ReadWarning("attachments_not_read", message))
        settings.PAGES.check(self._pdf.page_count, "With its attachments, the PDF is")
        # The head of a picture is never compressed, so most files need not be asked page by page.
        self._has_pictures = may_have_attachments(data) or _PICTURE.search(data) is not None
        self._typed_pages = 0
        self._is_form = bool(self._pdf.is_form_pdf)
        self._text_pages: dict[int, Any] = {}
        self.count: int = self._pdf.page_count
        self.find_words = PdfWords(partial(bytes, data), self._text_pages)

    def __iter__(self) -> Iterator[PageWork]:
        for index in range(self.count):
            try:
                yield self._read_page(index)
            except _PDF_ERRORS:
                yield PageLayout([], 0, failure="it is damaged")

    def _read_page(self, index: int) -> PageWork:
        pymupdf.TOOLS.reset_mupdf_warnings()
        page = self._pdf[index]
        pictured = self._has_pictures and has_pictures(page)
        layer = read_text_layer(page, has_pictures=pictured, is_form=self._is_form)
        layout = layer.layout
        if index < _KEPT_TEXT_PAGES and layout.to_display is IDENTITY:
            self._text_pages[index] = layer.text_page
        garbled = layer.unmapped or looks_garbled(layout.rows)
        if not garbled and not shows_more_than_text(page, layout, pictured):
            if self._is_damaged(page, layout):
                layout.failure = "it is damaged"
            self._typed_pages += bool(layout.rows)
            return layout
        from lexiscan.reading.formats.pdf_scans import plan_ocr

        work = plan_ocr(page, layer, garbled=garbled, among_typed=self._typed_pages > index / 2)
        if _complains_of(_LOST_DATA) and not garbled:
            layout.failure = "its picture is damaged"
        return work

    def _is_damaged(self, page: pymupdf.Page, layout: PageLayout) -> bool:
        if layout.rows:
            return _complains_of(_LOST_DATA)
        return _complains_of(_ANY_FAULT) or not all(map(self._pdf.xref_is_stream, page.get_contents()))

    def count_scans(self) -> int:
        """Estimate how many pages need OCR from the fonts and pictures that they list, parsing few of them."""
        pictured = [index for index in range(self.count) if self._may_be_scan(index)]
        sample = [self._pdf[index] for index in pictured[:: len(pictured) // 8 + 1]]
        scans = sum(
            shows_more_than_text(page, read_text_layer(page, has_pictures=True).layout, True) for page in sample
        )
        return round(len(pictured) * scans / len(sample)) if sample else 0

    def _may_be_scan(self, index: int) -> bool:
        page = self._pdf[index]
        return (self._has_pictures and has_pictures(page)) or not page.get_fonts()


def _complains_of(fault: re.Pattern[str]) -> bool:
    return fault.search(pymupdf.TOOLS.mupdf_warnings()) is not None
