"""Turn a contract file into text, pages, sentences and boxes."""

from lexiscan.reading.document import READER_VERSION, Document, Page, ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.reader import pages_to_ocr, read
from lexiscan.reading.sources import Source, find_sources

__all__ = [
    "READER_VERSION",
    "Document",
    "Page",
    "ReadError",
    "ReadWarning",
    "Source",
    "find_sources",
    "pages_to_ocr",
    "read",
]
