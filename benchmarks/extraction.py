"""Measure extraction on the dev contracts.

    python -m benchmarks.extraction table DATA --score SCORE.py [--spacy en_core_web_sm]
    python -m benchmarks.extraction money DATA [--spacy en_core_web_sm]
    python -m benchmarks.extraction command DATA
    python -m benchmarks.extraction scans DATA --score SCORE.py --make-scan TOOL.py --cache DIR [--pages 200]

DATA holds nda/, cuad/ and money/. SCORE.py scores records, and TOOL.py turns a digital PDF into a simulated scan.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
import pymupdf

from benchmarks.extraction_systems import (
    DEFAULT,
    PATTERNS,
    SPACY,
    SURE,
    Row,
    Scorer,
    System,
    cited_spans,
    cpu_time,
    load_spacy,
    systems,
    unvalidated_record,
)
from benchmarks.starter.public_data import SETS, Contract, weak_examples
from lexiscan.extraction import Extractor
from lexiscan.extraction.combination import combine
from lexiscan.known_values import read_register
from lexiscan.reading import Document, Page, read
from lexiscan.validation import build_record
from models.tagging.interface import Example
from models.tagging.metrics import Score, span_scores
from models.tagging.model import STARTER, load_model
from models.text.bio import bio_to_spans
from models.text.spans import DEFAULT_LABELS, Span

VALIDATED = ", validated"


@dataclass
class Outcome:
    """One row of the table."""

    spans: list[list[Span]] = field(default_factory=list)
    records: dict[str, Row] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """For each set."""


def run_system(system: System, pdf: Path, name: str, plain: Outcome, validated: Outcome) -> tuple[Document, float]:
    """Take one PDF to both kinds of record. Return the document and the time that finding its mentions took."""
    began = cpu_time()
    document = read(pdf.read_bytes(), pdf.name, ocr_threads=1)
    was_read = cpu_time()
    if isinstance(extractor := getattr(system, "__self__", None), Extractor):
        # The product's rankers weigh the patterns and the tagger apart, which one list of mentions cannot show.
        contract = extractor.propose(document)
        found = cpu_time()
        record = extractor.decide(contract, pdf.name)
        mentions = combine(contract.hits, contract.tagged)
    else:
        mentions = system(document)
        found = cpu_time()
        record = build_record(document, mentions, file=pdf.name)
    validated.records[pdf.stem] = record.to_dict()
    built = cpu_time()
    plain.records[pdf.stem] = unvalidated_record(document, mentions)
    plain.seconds[name] += found - began + cpu_time() - built
    validated.seconds[name] += built - began
    plain.spans.append([span for span in mentions if span.confidence >= SURE])
    validated.spans.append(cited_spans(record))
    return document, found - was_read


def table(options: argparse.Namespace) -> None:
    scorer, compared = Scorer(options.data, options.score), systems(options.model, load_spacy(options.spacy))
    outcomes: dict[str, Outcome] = defaultdict(Outcome)
    words: Counter[str] = Counter()
    spacy_seconds: dict[str, float] = defaultdict(float)
    contracts: list[list[Example]] = []
    warm_up = read(min((options.data / "nda" / "train").glob("*.pdf")).read_bytes(), "warm-up.pdf")
    for system in compared.values():
        build_record(warm_up, system(warm_up))
    for name in SETS:
        for known in read_register(options.data / name / "dev-fields.jsonl"):
            pdf = options.data / name / "dev" / f"{known.document}.pdf"
            for title, system in compared.items():
                document, seconds = run_system(system, pdf, name, outcomes[title], outcomes[title + VALIDATED])
                spacy_seconds[name] += seconds * (title == SPACY)
            words[name] += len(document.text.split())
            contracts.append(weak_examples(Contract(known, document)))

    truth = [[span.shifted(e.sentence.offset) for e in examples for span in e.spans] for examples in contracts]
    unknown = [frozenset.intersection(*(e.unknown for e in examples)) for examples in contracts]
    print("| System |", " | ".join(DEFAULT_LABELS), "| nda | cuad | Words/s |\n|---|" + "---|" * 9)
    for title, outcome in outcomes.items():
        scores = span_scores(truth, outcome.spans, unknown)
        cells = [percentages(scores.get(label, Score())) for label in DEFAULT_LABELS]
        cells += [f"{scorer.f1(outcome.records, name):.1f}" for name in SETS]
        print(f"| {title} |", " | ".join(cells), f"| {round(words.total() / sum(outcome.seconds.values()), -2):,.0f} |")
    print("Projected spans:", dict(Counter(span.label for spans in truth for span in spans)))

    default = outcomes[DEFAULT + VALIDATED]
    print("The tagger adds to patterns:", scorer.gain(default.records, outcomes[PATTERNS + VALIDATED].records))
    for names in (*([name] for name in SETS), SETS):
        count = sum(words[name] for name in names)
        ours, theirs = (count / sum(spent[name] for name in names) for spent in (default.seconds, spacy_seconds))
        print(f"{'+'.join(names)}: {count:,} words, {ours:,.0f} a second; spaCy {theirs:,.0f}: {ours / theirs:.1f}x")
    print("Pages read by OCR:", sum(len(record["ocr_pages"]) for record in default.records.values()))
    report_review(scorer, default.records)
    report_model(options.model, contracts)


def percentages(score: Score) -> str:
    return f"{100 * score.precision:.0f}/{100 * score.recall:.0f}/{100 * score.f1:.0f}"


def report_review(scorer: Scorer, records: dict[str, Row]) -> None:
    wrong = scorer.wrong_fields(records)
    for flagged in (True, False):
        counts = np.array([wrong[key] for key, record in records.items() if record["needs_review"] == flagged])
        errors, fields = counts.reshape(-1, 2).astype(int).T
        print(
            f"needs_review={flagged}: {len(errors)} of {len(records)} records; {np.count_nonzero(errors)} have an "
            f"error; {errors.sum()} of {fields.sum()} fields are wrong"
        )


def report_model(folder: Path, contracts: list[list[Example]]) -> None:
    """The filter's recall, the speed of filter and tagger, and how far a span's confidence can be trusted."""
    model = load_model(folder)
    began = cpu_time()
    predictions = [found for each in contracts for found in model.predict([example.sentence for example in each])]
    seconds = cpu_time() - began
    examples = [example for each in contracts for example in each]
    words = np.array([len(example.sentence.text.split()) for example in examples])
    passed = model.relevance([example.sentence for example in examples]) >= model.threshold
    bearing = passed[[bool(example.spans) for example in examples]]
    print(
        f"The filter passes {bearing.sum()} of {len(bearing)} entity-bearing sentences ({bearing.mean():.1%})", end=""
    )
    print(
        f" and {words[passed].sum() / words.sum():.1%} of words; with the tagger, {words.sum() / seconds:,.0f} words/s"
    )
    confidence, right = np.array(
        [
            (span.confidence, any(span[:3] == truth[:3] for truth in example.spans))
            for example, prediction in zip(examples, predictions, strict=True)
            for span in prediction.spans
            if span.label not in example.unknown and span.label != "MONEY"
        ]
    ).T
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        band = (confidence > low) & (confidence <= high)
        means = f"mean {confidence[band].mean():.2f}, right {right[band].mean():.2f}"
        print(f"Confidence {low} to {high}: {band.sum()} spans, {means}")


def money(options: argparse.Namespace) -> None:
    documents, truth = [], []
    for block in (options.data / "money" / "fire-dev.conll").read_text(encoding="utf-8").strip().split("\n\n"):
        words, tags = zip(*(line.split("\t") for line in block.splitlines() if line), strict=True)
        ends = (np.cumsum([len(word) + 1 for word in words]) - 1).tolist()
        text = " ".join(words)
        documents.append(Document(text, [(0, len(text))], [Page(1, 0, len(text))]))
        truth.append(bio_to_spans([(end - len(word), end) for word, end in zip(words, ends, strict=True)], tags))
    for title, system in systems(options.model, load_spacy(options.spacy)).items():
        found = [[span for span in system(document) if span.confidence >= SURE] for document in documents]
        found = [[span for span in spans if span.label == "MONEY"] for spans in found]
        score = span_scores(truth, found)["MONEY"]
        precision, recall = overlapping_share(found, truth), overlapping_share(truth, found)
        figures = (score.precision, score.recall, score.f1, 2 * precision * recall / (precision + recall))
        print(f"| {title} |", " | ".join(f"{100 * figure:.1f}" for figure in figures), "|")


def overlapping_share(spans: list[list[Span]], others: list[list[Span]]) -> float:
    pairs = zip(spans, others, strict=True)
    return float(np.mean([any(map(span.overlaps, theirs)) for ours, theirs in pairs for span in ours]))


def command(options: argparse.Namespace) -> None:
    folders = [options.data / name / "dev" for name in SETS]
    six_pages = next(pdf for pdf in sorted(folders[0].glob("*.pdf")) if page_count(pdf) == 6)
    with tempfile.TemporaryDirectory() as bytecode:
        # The first run compiles the bytecode that an installation has.
        os.environ.update(PYTHONPYCACHEPREFIX=bytecode, PYTHONDONTWRITEBYTECODE="")
        runs = [run_command(six_pages) for _ in range(8)][1:]
        results: dict[str, Iterable[float]] = {
            "One six-page contract (median of 7)": np.median(runs, axis=0),
            "Both folders": run_command(*folders),
        }
    for title, (wall, cpu, memory) in results.items():
        print(f"{title}: {wall:.2f} s, {cpu:.2f} CPU s, {memory / 2**20:.0f} MB")


def run_command(*paths: Path) -> tuple[float, float, float]:
    """Wall time, CPU time, and the highest sum of the processes' resident memory."""
    wall, cpu, memory = time.perf_counter(), sum(os.times()[2:4]), 0
    arguments = [Path(sys.executable).with_name("lexiscan"), "extract", *paths]
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            memory = max(memory, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.03)
    if process.returncode:
        sys.exit("lexiscan extract failed")
    return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu, memory


def page_count(pdf: Path) -> int:
    with pymupdf.open(pdf) as opened:
        return opened.page_count


def scans(options: argparse.Namespace) -> None:
    pdfs = sorted(pdf for name in SETS for pdf in (options.data / name / "dev").glob("*.pdf") if page_count(pdf) <= 10)
    random.Random(0).shuffle(pdfs)
    chosen = [
        pdf for pdf, pages in zip(pdfs, np.cumsum(list(map(page_count, pdfs))), strict=True) if pages <= options.pages
    ]
    extractor, scorer = Extractor(options.model), Scorer(options.data, options.score)
    digital = {pdf.stem: extractor.record(read(pdf.read_bytes(), pdf.name), pdf.name).to_dict() for pdf in chosen}
    scanned = {pdf.stem: extractor.record(read_scan(pdf, options), pdf.name).to_dict() for pdf in chosen}
    print(dict(Counter(pdf.parts[-3] for pdf in chosen)), sum(map(page_count, chosen)), "pages")
    print(f"Digital: {scorer.summary(digital)}\nScanned: {scorer.summary(scanned)}")
    print("Difference:", scorer.gain(scanned, digital))
    report_review(scorer, scanned)


def read_scan(pdf: Path, options: argparse.Namespace) -> Document:
    """The contract as an `office` scan. Delete the cache's JSON files after a change to the reader."""
    scan, saved = options.cache / pdf.name, options.cache / f"{pdf.stem}.json"
    if not saved.exists():
        options.cache.mkdir(parents=True, exist_ok=True)
        if not scan.exists():
            subprocess.run([sys.executable, options.make_scan, pdf, scan, "--grade", "office"], check=True)
        document = read(scan.read_bytes(), scan.name, ocr_threads=1)
        saved.write_text(json.dumps([document.text, document.sentences, document.layout()]))
    text, sentences, layout = json.loads(saved.read_text())
    return Document.restore(text, sentences, layout, scan.read_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {part.__name__: part for part in (table, money, command, scans)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--spacy", default="en_core_web_sm", help="the pipeline's name or folder")
    parser.add_argument("--pages", type=int, default=200)
    for name in ("--score", "--make-scan", "--cache"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    for needed in {"table": ["score"], "scans": ["score", "make_scan", "cache"]}.get(options.part, []):
        if getattr(options, needed) is None:
            parser.error(f"{options.part} needs --{needed.replace('_', '-')}")
    parts[options.part](options)
    print(f"Load average: {psutil.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
