"""One file to one record, with the model kept for the next."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from lexiscan.reading import Source, find_sources
from lexiscan.record import Record

if TYPE_CHECKING:
    from lexiscan.extraction.extractor import Extractor
    from lexiscan.values.dates import DateOrder

Folder = str | PathLike[str]


class Options(TypedDict, total=False):
    model: Folder | Sequence[Folder] | None
    """An entity model's folder, a clause model's, or one of each. A starter stands in for the other."""
    date_order: "DateOrder | None"
    include_text: bool
    clauses: bool
    """Implied by a clause model, a recall or cut-offs."""
    recall: float | None
    cutoffs: Mapping[str, float] | None
    """By topic, in place of those that the model gives for the recall."""


def extract(path: str | PathLike[str], **options: Unpack[Options]) -> Record:
    """The record of one contract. A file that cannot be read gives a record with the status "failed"."""
    sources = [] if Path(path).is_dir() else list(islice(find_sources([Path(path)]), 2))
    if len(sources) != 1:
        raise ValueError(f"{path} is not a single document. For a folder or an archive, use lexiscan.extract_many().")
    return extract_source(sources[0], **options)


def extract_many(*paths: str | PathLike[str], **options: Unpack[Options]) -> Iterator[Record]:
    """The record of every contract in these files, folders and archives."""
    for source in find_sources(map(Path, paths)):
        yield extract_source(source, **options)


def extract_source(
    source: Source,
    *,
    model: Folder | Sequence[Folder] | None = None,
    date_order: "DateOrder | None" = None,
    include_text: bool = False,
    clauses: bool = False,
    recall: float | None = None,
    cutoffs: Mapping[str, float] | None = None,
    fields: Path | None = None,
    ocr_threads: int | None = None,
) -> Record:
    """`fields` is a file of rankers, to use in place of those in the model's folder."""
    named = [model] if isinstance(model, str | PathLike) else model or []
    folders = tuple(Path(folder).resolve() for folder in named)
    saved = max((file.stat().st_mtime_ns for folder in folders for file in folder.glob("*")), default=0)
    clauses = clauses or recall is not None or cutoffs is not None
    extractor = _extractor(folders, saved, date_order, clauses, recall, tuple((cutoffs or {}).items()), fields)
    return extractor.extract(source, include_text=include_text, ocr_threads=ocr_threads)


@lru_cache(maxsize=2)
def _extractor(
    folders: tuple[Path, ...],
    saved: int,
    date_order: "DateOrder | None",
    clauses: bool,
    recall: float | None,
    cutoffs: tuple[tuple[str, float], ...],
    fields: Path | None,
) -> "Extractor":
    """`saved` is only part of the key: a model that is trained again into the same folder is loaded again."""
    from lexiscan.extraction.extractor import Extractor
    from lexiscan.fields.model import FieldModel

    rankers = FieldModel.load(fields) if fields else None
    if not folders and not clauses:
        return Extractor(fields=rankers, date_order=date_order)
    from lexiscan.clauses.finding import ClauseFinder
    from models.clauses.model import STARTER, is_clause_model, load_clause_model

    for_clauses = list(filter(is_clause_model, folders))
    for_entities = [folder for folder in folders if folder not in for_clauses]
    if len(for_clauses) > 1 or len(for_entities) > 1:
        raise ValueError("Name at most one entity model and one clause model.")
    finder = None
    if clauses or for_clauses:
        finder = ClauseFinder(load_clause_model(next(iter(for_clauses), STARTER)), recall, dict(cutoffs))
    return Extractor(next(iter(for_entities), None), fields=rankers, date_order=date_order, clause_finder=finder)
