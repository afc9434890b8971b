"""Measure the reader beside plain Tesseract and plain PyMuPDF.

    python benchmarks/reading.py accuracy DATA --make-scan TOOL [--set nda] [--pages 30]
    python benchmarks/reading.py real DATA
    python benchmarks/reading.py throughput DATA --make-scan TOOL [--pages 12]
    python benchmarks/reading.py digital DATA
    python benchmarks/reading.py memory DATA
    python benchmarks/reading.py sentences DATA

DATA holds nda/dev/*.pdf, cuad/dev/*.pdf scans/ and spans/. TOOL turns a digital PDF into a simulated scan.
"""

import argparse
import io
import json
import lzma
import os
import random
import re
import runpy
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf
import pytesseract
from PIL import Image
from rapidfuzz.distance import Levenshtein

from lexiscan.reading import ReadError, pages_to_ocr, read
from lexiscan.reading.ocr.engine import engine_name

GRADES = ("clean", "office", "aged")
# File, true text, and how many times that text is in the file.
REAL_SCANS = [("linn.pdf", "linn.txt", 1), ("skew.pdf", "linn.txt", 1), ("cardinal.pdf", "linn.txt", 4)]
REAL_SCANS += [("unlv.tif", "unlv.txt", 1)]


def comparable(text: str) -> str:
    """Leave out white space, ruled lines and the style of quotation marks."""
    text = re.sub(r"_+|[-=–—]{3,}", "", unicodedata.normalize("NFKC", text))
    return re.sub("[“”‘’`\"']+", "'", "".join(text.split()))


def errors(truth: str, text: str) -> int:
    return Levenshtein.distance(comparable(truth), comparable(text))


def timed(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """Return the result, the wall time, and the CPU time of this process and its children."""
    wall, cpu = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
    result = work()
    return result, time.perf_counter() - wall, time.process_time() + sum(os.times()[2:4]) - cpu


def lexiscan_text(data: bytes, threads: int | None = 1) -> str:
    try:
        return read(data, "scan", ocr_threads=threads).text
    except ReadError:
        return ""


def tesseract_text(data: bytes) -> str:
    """The plain way: render each page at 300 dpi and hand it to pytesseract, with one Tesseract thread."""
    pytesseract.pytesseract.environ = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    if not data.startswith(b"%PDF"):
        return str(pytesseract.image_to_string(Image.open(io.BytesIO(data))))
    pages = pymupdf.open(stream=data).pages()
    return "".join(pytesseract.image_to_string(page.get_pixmap(dpi=300).pil_image()) for page in pages)


def pymupdf_text(data: bytes) -> str:
    """The plain way, with PyMuPDF's own settings in place of the reader's."""
    ours = pymupdf.TOOLS.unset_quad_corrections()
    pymupdf.TOOLS.unset_quad_corrections(False)
    text = "".join(page.get_text() for page in pymupdf.open(stream=data).pages())
    pymupdf.TOOLS.unset_quad_corrections(ours)
    return text


def sample_pages(options: argparse.Namespace) -> list[pymupdf.Page]:
    """Draw one page at random from each of so many contracts, passing over pages of under 30 words."""
    draw = random.Random(1)
    files = sorted((options.data / options.set / "dev").glob("*.pdf"))
    return [
        draw.choice([page for page in pymupdf.open(file).pages() if len(page.get_text().split()) >= 30])
        for file in draw.sample(files, options.pages)
    ]


def simulate(options: argparse.Namespace, pages: list[pymupdf.Page], grade: str, seed: int) -> bytes:
    tool, scan = runpy.run_path(str(options.make_scan)), pymupdf.open()
    generator = np.random.default_rng(seed)
    for page in pages:
        sheet = scan.new_page(width=page.rect.width, height=page.rect.height)
        sheet.insert_image(sheet.rect, stream=tool["scan"](page, tool["GRADES"][grade], generator))
    return bytes(scan.tobytes())


def in_reading_order(page: pymupdf.Page) -> str:
    """The page's text layer as the reader lays it out, with signature blocks one after the other."""
    single = pymupdf.open()
    single.insert_pdf(page.parent, from_page=page.number, to_page=page.number)
    return lexiscan_text(single.tobytes())


def accuracy(options: argparse.Namespace) -> None:
    """A PDF may draw side-by-side blocks row by row, so each page is also scored against the nearer of two orders."""
    pages = sample_pages(options)
    truths = [(page.get_text(), in_reading_order(page)) for page in pages]
    length = sum(len(comparable(drawn)) for drawn, _ in truths)
    print(f"the two orders differ by {sum(errors(*pair) for pair in truths) / length:.2%}")
    readers: dict[str, Callable[[bytes], str]] = {"LexiScan": lexiscan_text, "Tesseract": tesseract_text}
    for grade in options.grades:
        scans = [simulate(options, [page], grade, seed) for seed, page in enumerate(pages)]
        for name, reader in list(readers.items())[: 1 if options.no_baseline else 2]:
            runs = [timed(partial(reader, scan)) for scan in scans]
            wrong = np.array([[errors(t, run[0]) for t in pair] for pair, run in zip(truths, runs, strict=True)])
            print(
                f"{options.set} {grade:6} {name:9} either order {wrong.min(axis=1).sum() / length:.2%}"
                f"  drawing order {wrong[:, 0].sum() / length:.2%}"
                f"  {np.mean([run[2] for run in runs]):.2f} CPU s a page",
                flush=True,
            )


def real(options: argparse.Namespace) -> None:
    totals = np.zeros(3)
    for name, truth_name, copies in REAL_SCANS:
        data = (options.data / "scans" / name).read_bytes()
        truth = (options.data / "scans" / truth_name).read_text(errors="replace") * copies
        ours, plain = errors(truth, lexiscan_text(data)), errors(truth, tesseract_text(data))
        length = len(comparable(truth))
        totals += ours, plain, length
        print(f"{name:13} LexiScan {ours / length:.2%} ({ours})  Tesseract {plain / length:.2%} ({plain})", flush=True)
    print(f"{'all':13} LexiScan {totals[0] / totals[2]:.2%}  Tesseract {totals[1] / totals[2]:.2%}")


def throughput(options: argparse.Namespace) -> None:
    pages = sample_pages(options)
    for grade in options.grades:
        scan = simulate(options, pages, grade, 0)
        _, wall, cpu = timed(partial(lexiscan_text, scan, None))
        _, plain_wall, plain_cpu = timed(partial(tesseract_text, scan))
        print(
            f"{grade:6} LexiScan {len(pages) / wall:.2f} pages/s ({cpu / len(pages):.2f} CPU s a page)"
            f"  pytesseract {len(pages) / plain_wall:.2f} pages/s ({plain_cpu / len(pages):.2f} CPU s a page)"
            f"  {plain_wall / wall:.1f}x  load {os.getloadavg()[0]:.1f}",
            flush=True,
        )


def digital(options: argparse.Namespace) -> None:
    for name in ("nda", "cuad"):
        ours = plain = words = 0.0
        for file in sorted((options.data / name / "dev").glob("*.pdf")):
            data = file.read_bytes()
            if pages_to_ocr(data, file.name):
                print(f"{name:5} left out {file.name}, which has a page that needs OCR")
                continue
            runs = [(timed(partial(lexiscan_text, data)), timed(partial(pymupdf_text, data))) for _ in range(3)]
            ours += min(run[0][2] for run in runs)
            plain += min(run[1][2] for run in runs)
            words += len(runs[0][1][0].split())
        print(f"{name:5} LexiScan {words / ours:,.0f} words a CPU s  PyMuPDF {words / plain:,.0f}  {ours / plain:.2f}x")


def memory(options: argparse.Namespace) -> None:
    pdf = pymupdf.open()
    for file in sorted((options.data / "cuad" / "dev").glob("*.pdf")) * 3:
        if pdf.page_count < 2000:
            pdf.insert_pdf(pymupdf.open(file), to_page=1999 - pdf.page_count)
    program = (
        "import sys, time, pathlib; from lexiscan.reading import read;"
        "pages = len(read(pathlib.Path(sys.argv[1]).read_bytes(), 'a.pdf').pages);"
        "peak = [line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1];"
        "print(pages, 'pages', int(peak) // 1000, 'MB at most', round(time.process_time(), 1), 'CPU s')"
    )
    with tempfile.TemporaryDirectory() as folder:
        pdf.save(path := Path(folder) / "long.pdf")
        subprocess.run([sys.executable, "-c", program, path], check=True)


def sentences(options: argparse.Namespace) -> None:
    """Count the labelled spans that the end of a sentence cuts, and the texts whose letters reading changes."""
    for file in sorted((options.data / "spans").glob("*.jsonl.xz")):
        spans = cut = changed = 0
        for row in map(json.loads, lzma.decompress(file.read_bytes()).splitlines()):
            text = unicodedata.normalize("NFKC", row["text"])
            document = read(row["text"].encode(), "text.txt")
            changed += letters(unicodedata.normalize("NFKC", document.text)) != letters(text)
            ends = [len(letters(document.text[:end])) for _, end in document.sentences]
            for start, end, _ in row["label"]:
                first, last = (len(letters(row["text"][:edge])) for edge in (start, end))
                spans += 1
                cut += any(first < end < last for end in ends)
        print(f"{file.name:26} {cut} of {spans} spans cut ({cut / spans:.2%}); {changed} texts changed")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, real, throughput, digital, memory, sentences)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--make-scan", type=Path)
    parser.add_argument("--set", choices=("nda", "cuad"), default="nda")
    parser.add_argument("--pages", type=int, default=30)
    parser.add_argument("--grades", nargs="+", choices=GRADES, default=GRADES)
    parser.add_argument("--no-baseline", action="store_true", help="in accuracy, leave out plain Tesseract")
    options = parser.parse_args()
    if options.part in ("accuracy", "throughput") and not options.make_scan:
        parser.error(f"{options.part} needs --make-scan")
    print(f"OCR engine: {engine_name()}")
    parts[options.part](options)


if __name__ == "__main__":
    main()
