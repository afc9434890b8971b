"""Takes digital contracts from a REST upload to records and the report on a real `lexiscan serve`, and watches memory.

    python -m benchmarks.throughput NDA_FOLDER [--contracts 5000]

Each contract has the page count of one of the NDAs, and each of its pages comes from another: a first page, middle
pages and a last page. So no two have the same text. Making them and starting the server are not timed.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pymupdf

from lexiscan.reading import pages_to_ocr
from tests.support.server import Server, wait_for

FILES_A_REQUEST = 50
SAMPLES = 10
SETTLED = """SELECT (SELECT count(*) FROM diligence_storedrecord),
    (SELECT count(*) FROM annotation_document WHERE state = 'failed')"""
SEARCHED = "SELECT count(*) FROM training_clausesearch"


def spliced_contracts(folder: Path, count: int, seed: int = 0) -> Iterator[bytes]:
    digital = [path for path in sorted(folder.rglob("*.pdf")) if not pages_to_ocr(path.read_bytes(), path.name)]
    ndas = [pymupdf.open(path) for path in digital]
    chance, made = random.Random(seed), set()
    firsts = [(number, 0) for number in range(len(ndas))]
    middles = [(number, page) for number, nda in enumerate(ndas) for page in range(1, len(nda) - 1)]
    lasts = [(number, len(nda) - 1) for number, nda in enumerate(ndas) if len(nda) > 1]
    while len(made) < count:
        length = max(len(chance.choice(ndas)), 2)
        pages = (chance.choice(firsts), *chance.sample(middles, length - 2), chance.choice(lasts))
        if pages not in made:
            made.add(pages)
            with pymupdf.open() as contract:
                for number, page in pages:
                    contract.insert_pdf(ndas[number], from_page=page, to_page=page, links=False, annots=False)
                yield contract.tobytes()


def contracts_write(source: Path, folder: Path, count: int) -> list[Path]:
    paths = [folder / f"nda-{number:05}.pdf" for number in range(count)]
    for path, content in zip(paths, spliced_contracts(source, count), strict=True):
        path.write_bytes(content)
    return paths


def role_of(process: psutil.Process) -> str:
    words = process.cmdline()
    if "--queues" in words:
        return words[words.index("--queues") + 1]
    return "site" if "lexiscan.site.wsgi" in words else "other"


def usage_of(server: Server) -> tuple[Counter[str], Counter[str]]:
    """Megabytes (proportional set size, so shared pages count once) and CPU seconds, by role."""
    memory: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            memory[role_of(process)] += process.memory_full_info().pss / 1e6
            seconds[role_of(process)] += sum(process.cpu_times()[:4])
    return memory, seconds


def upload(server: Server, slug: str, paths: list[Path], at_once: int) -> None:
    for first in range(0, len(paths), at_once):
        files = [("file", (path.name, path.read_bytes())) for path in paths[first : first + at_once]]
        outcomes = {intake["outcome"] for intake in server.post(f"projects/{slug}/documents/", files=files)["files"]}
        assert outcomes == {"accepted"}, outcomes


def measure(server: Server, paths: list[Path], at_once: int) -> int:
    slug = server.post("projects/", json={"name": "Throughput"})["slug"]
    database = sqlite3.connect(server.home / "database" / "lexiscan.sqlite3", timeout=60)
    _, at_start = usage_of(server)
    began, records, failed, shown, before = time.monotonic(), 0, 0, 0, at_start
    print("records  seconds  CPU ms each  readers MB  site MB  all MB")
    with closing(database), ThreadPoolExecutor(1) as threads:
        uploading = threads.submit(upload, server, slug, paths, at_once)
        while records + failed < len(paths):
            time.sleep(0.5)
            if uploading.done():
                uploading.result()
            records, failed = database.execute(SETTLED).fetchone()
            if records - shown >= len(paths) / SAMPLES or records + failed == len(paths):
                wall = time.monotonic() - began
                memory, spent = usage_of(server)
                each = 1000 * (spent.total() - before.total()) / max(records - shown, 1)
                megabytes = f"{memory['read']:10.0f} {memory['site']:8.0f} {memory.total():7.0f}"
                print(f"{records:7} {wall:8.0f} {each:12.0f}  {megabytes}", flush=True)
                shown, before = records, spent
        print(f"{records} records and {failed} failures in {wall:.0f} s.")
        wait_for(lambda: database.execute(SEARCHED).fetchone()[0] == records, "the clause search", seconds=3600)
        server.get(f"projects/{slug}/report/contracts/")
        print(f"The report is whole after {time.monotonic() - began:.0f} s.")
        pages, characters = database.execute(
            "SELECT avg(page_count), avg(length) FROM annotation_documenttext"
        ).fetchone()
    memory, spent = usage_of(server)
    by_role = ", ".join(f"{role} {seconds:.0f}" for role, seconds in (spent - at_start).most_common())
    print(f"A contract has {pages:.1f} pages and {characters:,.0f} characters.")
    print(f"CPU seconds: {by_role}. {memory.total():.0f} MB.")
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="digital PDFs, at any depth")
    parser.add_argument("--contracts", type=int, default=5000)
    parser.add_argument("--files-a-request", type=int, default=FILES_A_REQUEST)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as threads:
        server = Server(Path(scratch, "home"))
        server.environment["LEXISCAN_WORKER_IDLE_SECONDS"] = "3600"  # a worker's CPU time would end with it
        starting = threads.submit(server.start)
        try:
            paths = contracts_write(options.folder, Path(scratch), options.contracts)
            failed = measure(starting.result(), paths, options.files_a_request)
        finally:
            starting.result().stop()
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
