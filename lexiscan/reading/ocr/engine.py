"""Run Tesseract, in this process through tesserocr or as a program through pytesseract. Both give the same TSV."""

import logging
import os
import queue
import re
import shutil
import subprocess
import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

from lexiscan.reading import settings
from lexiscan.reading.errors import ReadError
from lexiscan.reading.ocr.picture import Grey

AUTOMATIC_LAYOUT, ONE_BLOCK = 3, 6
SLOWER_ENGINE = "Scans are read more slowly, since tesserocr cannot be loaded."
SLOWER_ENGINE_FIX = "Run `pip install tesserocr`, or set LEXISCAN_OCR_ENGINE=pytesseract to go on without it."
_VARIABLES = {"user_defined_dpi": "300"}
_NOT_INSTALLED = "it is a scan, and the OCR program Tesseract or its language data is not installed"

# Loading a language takes longer than reading a short page, so idle engines are kept.
_idle_engines: dict[str, queue.SimpleQueue[Any]] = defaultdict(queue.SimpleQueue)
_loading = threading.Lock()


@dataclass(slots=True)
class OcrWord:
    text: str
    confidence: float
    x0: int
    y0: int
    x1: int
    y1: int


def recognise(grey: Grey, segmentation: int) -> list[list[OcrWord]]:
    """Return the words of each line. Raises ReadError with the reason why a page could not be read."""
    run = _run_tesserocr if engine_name() == "tesserocr" else _run_pytesseract
    if run is _run_pytesseract and settings.ocr_engine() == "auto":
        _tell_of_slower_engine()
    return parse_tsv(run(grey, segmentation))


@cache
def _tell_of_slower_engine() -> None:
    if shutil.which("tesseract"):
        logging.getLogger(__name__).warning("%s %s", SLOWER_ENGINE, SLOWER_ENGINE_FIX)


def parse_tsv(tsv: str) -> list[list[OcrWord]]:
    """Return the words of each line in Tesseract's TSV output."""
    lines: dict[tuple[str, ...], list[OcrWord]] = defaultdict(list)
    for record in tsv.split("\n"):
        fields = record.split("\t")
        if len(fields) == 12 and fields[0] == "5" and (text := fields[11].strip()):
            x, y, width, height = map(int, fields[6:10])
            lines[tuple(fields[1:5])].append(OcrWord(text, float(fields[10]) / 100, x, y, x + width, y + height))
    return list(lines.values())


def engine_name() -> str:
    """Return the name of the library that runs Tesseract here."""
    wanted = settings.ocr_engine()
    with _loading:
        if wanted != "pytesseract" and _tesserocr() and _language_folder():
            return "tesserocr"
    if wanted == "tesserocr":
        raise ReadError("LEXISCAN_OCR_ENGINE asks for tesserocr, but it or Tesseract's language data is not installed")
    return "pytesseract"


@cache
def _tesserocr() -> Any:
    if not find_spec("tesserocr"):
        return None
    # OpenMP reads its limit when it loads. Left set, it would hold torch to one thread too.
    before = os.environ.get("OMP_THREAD_LIMIT")
    os.environ["OMP_THREAD_LIMIT"] = "1"
    try:
        import tesserocr
    except (ImportError, ValueError):
        return None
    finally:
        del os.environ["OMP_THREAD_LIMIT"]
        os.environ.update({"OMP_THREAD_LIMIT": before} if before else {})
    # Leptonica would print complaints about specks on standard error.
    tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)
    return tesserocr


@cache
def _language_folder() -> str | None:
    """tesserocr's wheel brings no language data, so ask the system's Tesseract where it keeps its own."""
    if folder := os.environ.get("TESSDATA_PREFIX"):
        return folder
    if not (program := shutil.which("tesseract")):
        return None
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False)
    found = re.search(r'"(.+)"', listing.stdout + listing.stderr)
    return found[1] if found else None


def _run_tesserocr(grey: Grey, segmentation: int) -> str:
    languages = settings.ocr_languages()
    try:
        engine = _idle_engines[languages].get_nowait()
    except queue.Empty:
        try:
            variables = _VARIABLES | {"debug_file": os.devnull}
            engine = _tesserocr().PyTessBaseAPI(_language_folder() or "", languages, variables=variables)
        except RuntimeError as error:
            raise ReadError(_NOT_INSTALLED) from error
    try:
        height, width = grey.shape
        engine.SetPageSegMode(segmentation)
        engine.SetImageBytes(grey.tobytes(), width, height, 1, width)
        if not engine.Recognize(timeout=1000 * settings.PAGE_TIME.value):
            raise settings.PAGE_TIME.refusal("the time taken by OCR is")
        return str(engine.GetTSVText(0))
    finally:
        engine.Clear()
        _idle_engines[languages].put(engine)


def _run_pytesseract(grey: Grey, segmentation: int) -> str:
    import pytesseract
    from PIL import Image

    # pytesseract offers no other way to give its child process an environment.
    pytesseract.pytesseract.environ = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    image = Image.fromarray(grey)
    image.format = "PPM"  # handed over as it is, not compressed to PNG first
    options = f"--psm {segmentation} " + " ".join(f"-c {name}={value}" for name, value in _VARIABLES.items())
    try:
        return str(
            pytesseract.image_to_data(image, settings.ocr_languages(), options, timeout=settings.PAGE_TIME.value)
        )
    except pytesseract.TesseractNotFoundError as error:
        raise ReadError(_NOT_INSTALLED) from error
    except pytesseract.TesseractError as error:
        raise ReadError(_NOT_INSTALLED if "language" in str(error) else "the OCR program failed on it") from error
    except RuntimeError as error:
        raise settings.PAGE_TIME.refusal("the time taken by OCR is") from error
