"""`lexiscan extract`: files in, records out."""

import argparse
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from datetime import date
from functools import partial
from pathlib import Path

from lexiscan.extraction.files import extract_source
from lexiscan.output import FORMATS, Format, write_records
from lexiscan.output.table import record_row
from lexiscan.reading import Source, find_sources
from lexiscan.record import Record
from models.folder import ModelError

RecordMaker = Callable[[list[Source], argparse.Namespace], Generator[Record, None, None]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="contracts, folders or ZIP files")
    parser.add_argument("--format", choices=FORMATS, help="default: the ending of --output, or else jsonl")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--text", action="store_true", help="add each document's text to its record")
    parser.add_argument("--clauses", action="store_true", help="add the passages on due-diligence topics")
    parser.add_argument(
        "--recall", type=_share, metavar="PERCENT", help="how much of each topic to mark as relevant; default: 90"
    )
    parser.add_argument(
        "--model",
        type=Path,
        action="append",
        metavar="DIR",
        help="a trained entity or clause model's folder, or twice for one of each; default: the starters",
    )
    parser.add_argument("--jobs", type=_positive, metavar="N", help="files to read at once; default: one for each core")
    parser.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read a date such as 04/09/2021")
    parser.add_argument(
        "--as-of", type=_day, metavar="DAY", help="the day on which a table says what is in force; default: today"
    )
    parser.set_defaults(cutoffs=None, fields=None)


def output_format(options: argparse.Namespace) -> Format:
    wanted = options.format or (options.output and options.output.suffix.lower()[1:])
    return wanted if wanted in FORMATS else "jsonl"


def run(options: argparse.Namespace, records_of: RecordMaker | None = None) -> int:
    """Exit with 0, with 1 if any file failed, or with 2 if the run could not be made."""
    failed: list[str] = []
    try:
        sources = _sources(options)
        with closing((records_of or _records)(sources, options)) as records:
            write_records(
                _reported(records, len(sources), failed),
                output_format(options),
                options.output,
                row_of=partial(record_row, day=options.as_of),
            )
    except BrokenPipeError:
        raise  # Nobody is listening any more, as with `| head`, which is not this command's error to report.
    except (OSError, ValueError, ModelError) as error:
        print(f"lexiscan extract: {error}", file=sys.stderr)
        return 2
    return int(bool(failed))


def _sources(options: argparse.Namespace) -> list[Source]:
    output: Path | None = options.output
    if not options.paths:
        raise ValueError("Name at least one file or folder.")
    if output is None and output_format(options) == "xlsx" and sys.stdout.isatty():
        raise ValueError("A workbook cannot be shown in a terminal. Add --output FILE.xlsx.")
    sources = list(find_sources(options.paths))
    if output and output.exists():
        target = output.resolve()
        others = [source for source in sources if Path(source.name).resolve() != target]
        earlier_results = output.suffix.lower()[1:] in FORMATS
        if target in map(Path.resolve, options.paths) or (len(others) < len(sources) and not earlier_results):
            raise ValueError(f"{output} is one of the files to read. Choose another --output.")
        sources = others
    if not sources:
        raise ValueError(f"No contracts were found in {', '.join(map(str, options.paths))}.")
    return sources


def _records(sources: list[Source], options: argparse.Namespace) -> Generator[Record, None, None]:
    cores = options.jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    jobs = min(cores, len(sources))
    work = partial(
        extract_source,
        model=options.model,
        date_order=options.date_order,
        include_text=options.text,
        clauses=options.clauses,
        recall=options.recall,
        cutoffs=options.cutoffs,
        fields=options.fields,
        ocr_threads=cores // jobs,
    )
    if len(sources) == 1:
        yield work(sources[0])
    else:
        from lexiscan.extraction.batch import extract_all

        yield from extract_all(sources, work, jobs)


def _reported(records: Iterable[Record], total: int, failed: list[str]) -> Iterator[Record]:
    """Show progress on a terminal, and name each failure on standard error and in `failed`."""
    say = partial(print, file=sys.stderr)
    if total > 1 and sys.stderr.isatty():
        from tqdm import tqdm

        records = tqdm(records, total=total, unit="file", file=sys.stderr)
        say = partial(tqdm.write, file=sys.stderr)
    for record in records:
        if record.status == "failed":
            failed.append(record.file)
            say(f"{record.file}: {record.error}")
        yield record


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a day such as 2027-01-31") from None


def _share(text: str) -> float:
    """People write 90, 90% or 0.9."""
    with suppress(ValueError):
        number = float(text.removesuffix("%"))
        if 0 < (share := number / 100 if number > 1 or text.endswith("%") else number) < 1:
            return share
    raise argparse.ArgumentTypeError(f"{text!r} is not a percentage above 0 and below 100, such as 90")
