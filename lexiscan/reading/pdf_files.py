"""Open a PDF with MuPDF, together with the files attached to it. MuPDF is imported only when it is needed."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from lexiscan.reading import settings
from lexiscan.reading.detection import IMAGE_SIGNATURES

# MuPDF is not for threads, and a web server has several.
PDF_LOCK = threading.RLock()
# Print settings and the machine's copy of an invoice are no documents.
_MACHINE_DATA = (".joboptions", ".xml", ".xmp", ".json", ".icc")


@cache
def load_mupdf() -> Any:
    """Import PyMuPDF and set it up."""
    import pymupdf

    # MuPDF would print its complaints on standard output, among the records.
    pymupdf.TOOLS.mupdf_display_errors(False)
    # Correcting each letter's box takes a sixth of all reading time, and only whole lines need it.
    pymupdf.TOOLS.unset_quad_corrections(True)
    return pymupdf


def open_with_attachments(data: bytes) -> Any:
    """Open a PDF that has been read before, with the same pages."""
    pdf = load_mupdf().open(stream=data, filetype="pdf")
    append_attachments(pdf)
    return pdf


def append_attachments(pdf: Any) -> list[tuple[str, bytes]]:
    """Add attached PDFs and pictures to the pages, and return the other files. A portfolio's files all stay apart."""
    others = []
    for name, data in list(_attachments(pdf)):
        if is_portfolio(pdf) or not _append(pdf, data):
            others.append((name, data))
    return others


def may_have_attachments(data: bytes) -> bool:
    """Look for attachments without opening the PDF: the head of an attached file is never compressed."""
    return b"/EmbeddedFile" in data or b"/Params" in data


def is_portfolio(pdf: Any) -> bool:
    """Say whether the PDF is only the cover of a collection of files."""
    return bool(pdf.xref_get_key(pdf.pdf_catalog(), "Collection")[0] != "null")


def _attachments(pdf: Any) -> Iterator[tuple[str, bytes]]:
    total = 0
    for name, data in _attached_files(pdf):
        total += len(data)
        settings.FILE_SIZE.check(total / settings.MEGABYTE, "Unpacked, the PDF's attachments are")
        if not name.lower().endswith(_MACHINE_DATA):
            yield name, data


def _attached_files(pdf: Any) -> Iterator[tuple[str, bytes]]:
    """Yield the files in the PDF's own list, and those that are clipped to its pages."""
    for index in range(pdf.embfile_count()):
        about = pdf.embfile_info(index)
        settings.FILE_SIZE.check(about["size"] / settings.MEGABYTE, "Unpacked, the PDF's attachments are")
        yield about["ufilename"] or about["filename"] or about["name"], pdf.embfile_get(index)
    if may_have_attachments(pdf.stream):
        for page in pdf:
            for clip in page.annots([load_mupdf().PDF_ANNOT_FILE_ATTACHMENT]):
                yield clip.file_info["filename"], clip.get_file()


def _append(pdf: Any, data: bytes) -> bool:
    pymupdf = load_mupdf()
    try:
        if data.startswith(IMAGE_SIGNATURES):
            data = pymupdf.open(stream=data).convert_to_pdf()
        if not data.startswith(b"%PDF-"):
            return False
        attached = pymupdf.open(stream=data, filetype="pdf")
        if attached.needs_pass or attached.is_repaired or attached.embfile_count():
            return False
        pdf.insert_pdf(attached)
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):  # read apart, it fails with its cause
        return False
    return True
