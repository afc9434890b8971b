"""The reader's settings and limits. Each is an environment variable, read when it is needed."""

import os
import time
from dataclasses import dataclass

from lexiscan.reading.errors import ReadError

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limit:
    """A limit on input, which an environment variable can change."""

    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        given = os.environ.get(self.variable) or str(self.default)
        if not given.isdecimal() or not int(given):
            raise ReadError(f"The setting {self.variable} must be a whole number above zero, not {given!r}.")
        return int(given)

    def refusal(self, subject: str) -> ReadError:
        return ReadError(f"{subject} over the limit of {self.value:,} {self.unit} (setting {self.variable}).")

    def check(self, amount: float, subject: str) -> None:
        if amount > self.value:
            raise self.refusal(subject)


FILE_SIZE = Limit("LEXISCAN_MAX_FILE_MB", 1_000, "MB")
TEXT_SIZE = Limit("LEXISCAN_MAX_TEXT_MB", 100, "MB")
PAGES = Limit("LEXISCAN_MAX_PAGES", 5_000, "pages")
PIXELS = Limit("LEXISCAN_MAX_MEGAPIXELS", 150, "megapixels")
ARCHIVE_SIZE = Limit("LEXISCAN_MAX_ARCHIVE_MB", 50_000, "MB")
ARCHIVE_FILES = Limit("LEXISCAN_MAX_ARCHIVE_FILES", 100_000, "files")
ARCHIVE_DEPTH = Limit("LEXISCAN_MAX_ARCHIVE_DEPTH", 6, "levels")
PAGE_TIME = Limit("LEXISCAN_MAX_PAGE_SECONDS", 300, "seconds")
CONVERSION_TIME = Limit("LEXISCAN_MAX_CONVERSION_SECONDS", 600, "seconds")
FILE_TIME = Limit("LEXISCAN_MAX_FILE_SECONDS", 43_200, "seconds")


class TimeLimit:
    """The time allowed for one file."""

    def __init__(self) -> None:
        self._end = time.monotonic() + FILE_TIME.value

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise FILE_TIME.refusal("The time taken to read the file is")


def ocr_engine() -> str:
    """Return the OCR engine that is asked for."""
    engine = os.environ.get("LEXISCAN_OCR_ENGINE") or "auto"
    if engine not in ("auto", "tesserocr", "pytesseract"):
        raise ReadError(f"The setting LEXISCAN_OCR_ENGINE must be auto, tesserocr or pytesseract, not {engine!r}.")
    return engine


def ocr_languages() -> str:
    """Return Tesseract's languages, joined by plus signs."""
    return os.environ.get("LEXISCAN_OCR_LANGUAGES") or "eng"


def usable_cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
