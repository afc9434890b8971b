"""The whole loop on real contracts: a real server, and a scripted annotator who answers from the known values.

    python -m benchmarks.loop DATA_DIR SCORE_PY [--rounds 5] [--labels 100] [--no-starter]

DATA_DIR holds nda/train, nda/dev and their *-fields.jsonl. Prints a Markdown table.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

from lexiscan.extraction import Extractor
from lexiscan.known_values import project_values, read_register
from lexiscan.reading import Document, read
from lexiscan.rules import find_spans
from models.text.spans import Span
from tests.support.server import Annotator, Server, wait_for

PROJECT = "nda"


@cache
def document_of(path: Path) -> Document:
    return read(path.read_bytes(), path.name)


class Oracle:
    """Knows each contract's values. The register has no end dates or amounts, so the patterns answer for those."""

    def __init__(self, data: Path) -> None:
        self.folder = data / "nda" / "train"
        self.known = {row.document: row for row in read_register(data / "nda" / "train-fields.jsonl")}

    def answer(self, contract: str, text: str) -> list[Span]:
        path = self.folder / contract.removeprefix("From ")
        document = document_of(path)
        projection = project_values(document, self.known[path.stem])
        start, end = next(place for place in document.sentences if document.text[place[0] : place[1]] == text)
        spans = [span.shifted(-start) for span in projection.spans if start <= span.start < end]
        guessed = [hit for hit in find_spans(text) if hit.label in projection.unknown and hit.confidence >= 0.5]
        return spans + [hit for hit in guessed if not any(map(hit.overlaps, spans))]


def field_f1(options: argparse.Namespace, records: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        print(records, file=file, flush=True)
        command = [sys.executable, options.score, "fields", options.data / "nda" / "dev-fields.jsonl", file.name]
        scores = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.findall(r"F1 +([\d.]+)", scores)[-1]


def scores(options: argparse.Namespace, server: Server, model: Path | None) -> str:
    """Of `lexiscan extract --project`, and of the same model without the patterns' own hits."""
    dev = options.data / "nda" / "dev"
    tagger = Extractor(model, use_patterns=False)
    alone = (json.dumps(tagger.record(document_of(path), path.name).to_dict()) for path in sorted(dev.glob("*.pdf")))
    records = server.run("extract", "--project", PROJECT, dev).stdout
    return f"{field_f1(options, records)} | {field_f1(options, chr(10).join(alone))}"


def label(annotator: Annotator, oracle: Oracle, count: int, waits: list[float]) -> int:
    """Label `count` tasks, and return how many words they held."""
    words = 0
    for _ in range(count):
        began = time.perf_counter()
        task = annotator.next()
        waited = time.perf_counter() - began
        spans = oracle.answer(task["data"]["contract"], task["data"]["text"])
        began = time.perf_counter()
        annotator.submit(task, spans)
        waits.append(waited + time.perf_counter() - began)
        words += len(task["data"]["text"].split())
    return words


def run(options: argparse.Namespace, server: Server, scratch: Path) -> None:
    files = sorted((options.data / "nda" / "train").glob("*.pdf"))
    began = time.perf_counter()
    # No audit share, so that every label counts towards the round's training.
    settings = {"retrain_after": options.labels, "use_starter": options.starter, "audit_percent": 0}
    server.project(PROJECT, files, **settings)
    print(f"{len(files)} contracts from upload to first batch: {time.perf_counter() - began:.0f} s\n")
    annotator, oracle, words = server.annotator(PROJECT, "scripted"), Oracle(options.data), 0
    waits: list[float] = []
    print("| Round | Labels | Words read | Field F1 | Tagger alone | Last label to new queue |\n|" + "---|" * 6)
    if options.starter:
        print(f"| 0 | 0 | 0 | {scores(options, server, None)} | |", flush=True)
    for number in range(1, options.rounds + 1):
        words += label(annotator, oracle, options.labels, waits)
        began, name = time.perf_counter(), f"{PROJECT}-{number}"
        wait_for(lambda name=name: name in server.api.get(f"projects/{PROJECT}/queue/").text, name, seconds=900)
        turn = time.perf_counter() - began
        server.run("promote", PROJECT, number)
        server.run("models", PROJECT, "--export", number, scratch / name)
        f1 = scores(options, server, scratch / name)
        print(f"| {number} | {number * options.labels} | {words:,} | {f1} | {turn:.0f} s |", flush=True)
    print(f"\nSubmit plus next task, no job running: {percentiles(waits)}")
    server.post(f"projects/{PROJECT}/labels/", json={"name": "anything new"})  # so that the data has changed
    job, waits = server.post(f"projects/{PROJECT}/train/")["id"], []
    while len(waits) < options.labels and not server.get(f"projects/{PROJECT}/jobs/{job}/")["finished_at"]:
        label(annotator, oracle, 1, waits)
    print(f"The same while a model trains: {percentiles(waits)}")


def percentiles(waits: list[float]) -> str:
    return (
        "median {:.2f} s, 95th percentile {:.2f} s".format(*np.percentile(waits, [50, 95])) + f" ({len(waits)} tasks)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("score", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--labels", type=int, default=100, help="in each round")
    parser.add_argument("--no-starter", dest="starter", action="store_false")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(Path(scratch, "home")).start()
        try:
            run(options, server, Path(scratch))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
