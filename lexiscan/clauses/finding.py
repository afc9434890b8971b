"""From a clause model's passages to a record's clauses."""

from collections.abc import Iterable

from lexiscan.reading import Document
from lexiscan.record import Clause
from models.clauses.interface import Passage


def as_clauses(document: Document, passages: Iterable[Passage]) -> list[Clause]:
    return [
        Clause(
            passage.topic,
            round(passage.score, 5),
            passage.relevant,
            passage.start,
            passage.end,
            document.text[passage.start : passage.end],
            document.page_of(passage.start),
            document.boxes(passage.start, passage.end) if passage.relevant else [],
        )
        for passage in passages
    ]
