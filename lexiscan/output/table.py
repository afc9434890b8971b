"""A record as one row of a spreadsheet."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby

from lexiscan.record import Amount, Clause, Record, Value

Cell = str | int | float | bool | date | Decimal | None
Row = dict[str, Cell]

COLUMNS = (
    "file", "status", "needs_review", "parties", "effective_date", "termination_date", "termination_date_derived",
    "term", "jurisdiction", "jurisdiction_code", "total_value", "total_value_currency", "amounts",
    "lowest_confidence", "warnings", "error", "pages", "ocr_pages", "model",
)  # fmt: skip
CLAUSE_COLUMNS = ("file", "topic", "page", "score", "passage")


def record_row(record: Record) -> Row:
    end, law, total = record.termination_date, record.jurisdiction, record.total_value
    chosen = [*record.parties, record.effective_date, end, record.term, law]
    cells: tuple[Cell, ...] = (
        record.file,
        record.status,
        record.needs_review,
        _joined(party.name for party in record.parties),
        _date(record.effective_date),
        _date(end),
        end.derived if end else None,
        record.term.value if record.term else None,
        law.value if law else None,
        law.code if law else None,
        Decimal(total.value) if total else None,
        total.currency if total else None,
        _joined(map(_amount, record.amounts)),
        min((value.confidence for value in chosen if value), default=None),
        _joined(f"{warning.code}: {warning.message}" for warning in record.warnings),
        record.error,
        record.pages,
        _joined(map(str, record.ocr_pages)),
        record.model,
    )
    row = dict(zip(COLUMNS, cells, strict=True))
    for label, values in record.fields.items():
        row[f"fields.{label}" if label in (*COLUMNS, "text") else label] = _joined(value.value for value in values)
    for topic, passages in groupby(_relevant(record), lambda clause: clause.topic):
        row[f"clauses.{topic}"] = "\n\n".join(f"[p. {clause.page}] {clause.text}" for clause in passages)
    if record.text is not None:
        row["text"] = record.text
    return row


def clause_rows(record: Record) -> list[list[Cell]]:
    return [[record.file, clause.topic, clause.page, clause.score, clause.text] for clause in _relevant(record)]


def table(rows: list[Row]) -> Iterator[list[Cell]]:
    """The header and then the rows, with a column for every label that any row has."""
    columns = list(dict.fromkeys((*COLUMNS, *(column for row in rows for column in row))))
    columns.sort(key=lambda column: column if column.startswith("clauses.") else "")
    yield list(columns)
    for row in rows:
        yield [row.get(column) for column in columns]


def _relevant(record: Record) -> list[Clause]:
    """By topic and then best first, with the clauses of a topic that follow each other joined."""
    joined: list[Clause] = []
    relevant = [clause for clause in record.clauses or () if clause.relevant]
    for clause in sorted(relevant, key=lambda clause: (clause.topic, clause.start)):
        if joined and joined[-1].topic == clause.topic and clause.start - joined[-1].end <= 1:
            last = joined.pop()
            clause = replace(
                last, end=clause.end, text=f"{last.text} {clause.text}", score=max(last.score, clause.score)
            )
        joined.append(clause)
    return sorted(joined, key=lambda clause: (clause.topic, -clause.score))


def _joined(texts: Iterable[str]) -> str | None:
    return "; ".join(texts) or None


def _amount(amount: Amount) -> str:
    return f"{amount.value} {amount.currency}" if amount.currency else amount.value


def _date(value: Value | None) -> date | str | None:
    """A month without a day stays text."""
    if value is None:
        return None
    return date.fromisoformat(value.value) if value.value.count("-") == 2 else value.value
