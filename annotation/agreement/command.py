"""`lexiscan agreement`. For files it runs without Django."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from annotation.agreement.files import agreement_in_files
from annotation.agreement.findings import DEFAULT_THRESHOLD, TITLES, arrow_of, confusion_in_words
from annotation.errors import RefusedError
from models.agreement.report import Json

HELP = "Show how well annotators agree: in a project, in a Label Studio export, or between files, one for each person."
COLUMNS = {"cohen_kappa": "kappa", "marked_kappa": "marked words", "exact_f1": "exact F1", "overlap_f1": "overlap F1"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--project")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--threshold", type=float, metavar="KAPPA", help="warn below this (0.8, or the project's)")
    parser.add_argument(
        "--all", action="store_true", help="in files, also count answers that were prefilled or changed by a colleague"
    )


def run(options: argparse.Namespace) -> int:
    threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold
    try:
        if not options.files:
            raise RefusedError("Name the files to compare, or a project with --project.")
        report = agreement_in_files(options.files, threshold=threshold, everything=options.all)
    except RefusedError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    print(rendered(report, as_json=options.json))
    return 0


def rendered(report: Json, *, as_json: bool) -> str:
    return json.dumps(report) if as_json else "\n".join(_lines(report))


def _figure(row: Json, name: str) -> str:
    if row.get(name) is None:
        return "undefined"
    interval, trend = row["details"][name]["interval"], row["details"][name]["trend"]
    parts = f"{row[name]:.3f}", interval and "({:.2f} to {:.2f})".format(*interval), arrow_of(trend)
    return " ".join(filter(None, parts))


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _breakdown(heading: str, rows: dict[str, Json]) -> Iterator[str]:
    body = [
        [name, f"{row['sentences']:,}", f"{row['details']['exact_f1']['size']:,}", *(_figure(row, c) for c in COLUMNS)]
        for name, row in rows.items()
    ]
    if body:
        yield from _table([[heading, "texts", "marks", *COLUMNS.values()], *body])


def _person(row: Json) -> list[str]:
    seconds = "–" if row["median_seconds"] is None else f"{row['median_seconds']:.1f}"
    kept = f"{row['prefills_kept']:.0%} of {row['prefilled']:,}" if row["prefilled"] else "–"
    return [row["name"], f"{row['answers']:,}", seconds, kept, _figure(row, "cohen_kappa")]


def _lines(report: Json) -> Iterator[str]:
    yield f"{report['sentences']:,} texts with {report['tokens']:,} tokens were labelled independently by two or more."
    for reason, count in report.get("left_out", {}).items():
        yield f"Answers left out, {reason}: {count:,}"
    yield from _table(
        [
            ["All pairs", "value (95% interval) and trend", "sample"],
            *([title, _figure(report, name), f"{report['details'][name]['size']:,}"] for name, title in TITLES.items()),
        ]
    )
    yield from _breakdown("Pair", {" and ".join(row["annotators"]): row for row in report["pairs"]})
    yield from _breakdown("Label", {row["label"]: row for row in report["labels"]})
    if topics := report.get("topics"):
        body = [
            [row["topic"], f"{row['sentences']:,}", f"{row['differing']:,}", _figure(row, "cohen_kappa")]
            for row in topics
        ]
        yield from _table([["Topic", "sentences", "differing", "kappa"], *body])
    headings = ["Annotator", "answers", "median seconds", "prefills kept", "kappa with the others"]
    yield from _table([headings, *map(_person, report["annotators"])])
    for confusion in report["confusions"]:
        yield f"\n{confusion['count']:,} × {confusion_in_words(confusion['kind'], confusion['labels'])}"
        for mark in (mark for example in confusion["examples"][-1:] for mark in example["marks"]):
            marked = f"[{mark['words']}]{mark['label']}" if mark["label"] else ""
            yield f"  {mark['annotator']}: " + " ".join(f"{mark['before']}{marked}{mark['after']}".split())
    if report["warnings"]:
        yield ""
    yield from (f"Warning: {warning}" for warning in report["warnings"])
