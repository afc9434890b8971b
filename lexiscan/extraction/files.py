"""One file to one record, with the model kept for the next."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from lexiscan.reading import Source, find_sources
from lexiscan.record import Record

if TYPE_CHECKING:
    from lexiscan.extraction.extractor import Extractor
    from lexiscan.values.dates import DateOrder


def extract(
    path: str | PathLike[str],
    *,
    model: str | PathLike[str] | None = None,
    date_order: "DateOrder | None" = None,
    include_text: bool = False,
) -> Record:
    """The record of one contract. A file that cannot be read gives a record with the status "failed"."""
    sources = [] if Path(path).is_dir() else list(islice(find_sources([Path(path)]), 2))
    if len(sources) != 1:
        raise ValueError(f"{path} is not a single document. For a folder or an archive, use lexiscan.extract_many().")
    return extract_source(sources[0], model=model, date_order=date_order, include_text=include_text)


def extract_many(
    *paths: str | PathLike[str],
    model: str | PathLike[str] | None = None,
    date_order: "DateOrder | None" = None,
    include_text: bool = False,
) -> Iterator[Record]:
    """The record of every contract in these files, folders and archives."""
    for source in find_sources(map(Path, paths)):
        yield extract_source(source, model=model, date_order=date_order, include_text=include_text)


def extract_source(
    source: Source,
    *,
    model: str | PathLike[str] | None,
    date_order: "DateOrder | None",
    include_text: bool,
    ocr_threads: int | None = None,
) -> Record:
    folder = None if model is None else Path(model).resolve()
    saved = max((file.stat().st_mtime_ns for file in folder.glob("*")), default=0) if folder else 0
    return _extractor(folder, saved, date_order).extract(source, include_text=include_text, ocr_threads=ocr_threads)


@lru_cache(maxsize=2)
def _extractor(model: Path | None, saved: int, date_order: "DateOrder | None") -> "Extractor":
    """`saved` is only part of the key: a model that is trained again into the same folder is loaded again."""
    from lexiscan.extraction.extractor import Extractor

    return Extractor(model, date_order=date_order)
