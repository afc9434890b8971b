"""Turn a contract file into text, pages, sentences, tables and boxes."""

from lexiscan.reading.document import READER_VERSION, Document, Page, ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.reader import pages_to_ocr, read
from lexiscan.reading.sources import Source, find_sources
from lexiscan.reading.tables import Table, TableCell

__all__ = [
    "READER_VERSION",
    "Document",
    "Page",
    "ReadError",
    "ReadWarning",
    "Source",
    "Table",
    "TableCell",
    "find_sources",
    "pages_to_ocr",
    "read",
]
