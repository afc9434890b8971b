"""A record as one row of a spreadsheet."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import groupby

from lexiscan.record import Amount, Clause, Record, Value
from lexiscan.values.durations import duration_in_words
from lexiscan.values.standing import standing

Cell = str | int | float | bool | date | Decimal | None
Row = dict[str, Cell]

CLAUSE_COLUMNS = ("file", "topic", "page", "score", "passage", "finding", "says")
FEE_COLUMNS = ("file", "item", "heading", "value", "currency", "per", "page")


def _standard_cells(record: Record, day: date) -> Row:
    end, law, total, master = record.termination_date, record.jurisdiction, record.total_value, record.master_agreement
    chosen = [*record.parties, record.effective_date, end, record.term, law]
    now = standing(record, day)
    return {
        "file": record.file,
        "status": record.status,
        "needs_review": record.needs_review,
        "title": _text(record.title),
        "contract_type": _text(record.contract_type),
        "parties": _joined(party.name for party in record.parties),
        "roles": _joined(f"{party.role}: {party.name}" for party in record.parties if party.role),
        "effective_date": _date(record.effective_date),
        "termination_date": _date(end),
        "termination_date_derived": end.derived if end else None,
        "term": _text(record.term),
        "term_in_words": _in_words(record.term),
        "auto_renews": record.auto_renews.value if record.auto_renews else None,
        "renewal_term": _text(record.renewal_term),
        "renewal_term_in_words": _in_words(record.renewal_term),
        "renewals_at_most": getattr(record.renewal_term, "times", None),
        "renewal_notice": _text(record.renewal_notice),
        "renewal_notice_in_words": _in_words(record.renewal_notice),
        "standing": now.status if record.status == "ok" else None,
        "period_end": now.period_end,
        "notice_by": now.notice_by,
        "as_of": day,
        "jurisdiction": _text(law),
        "jurisdiction_code": law.code if law else None,
        "jurisdiction_from_venue": law.from_venue if law else None,
        "venue": _text(record.venue),
        "total_value": Decimal(total.value) if total else None,
        "total_value_currency": total.currency if total else None,
        "amounts": _joined(map(_amount, record.amounts)),
        "amounts_by_purpose": _joined(map(_with_purpose, (amount for amount in record.amounts if amount.purpose))),
        "master_agreement": ", ".join(filter(None, (master.value, master.date))) if master else None,
        "language": _text(record.language),
        "lowest_confidence": min((value.confidence for value in chosen if value), default=None),
        "warnings": _joined(f"{warning.code}: {warning.message}" for warning in record.warnings),
        "error": record.error,
        "pages": record.pages,
        "ocr_pages": _joined(map(str, record.ocr_pages)),
        "model": record.model,
    }


def record_row(record: Record, day: date | None = None) -> Row:
    """The record's cells by column. Its standing is worked out as of `day`, or today."""
    row = _standard_cells(record, day or date.today())
    for label, values in record.fields.items():
        row[f"fields.{label}" if label in (*COLUMNS, "text") else label] = _joined(value.value for value in values)
    for (likely, topic), passages in groupby(_relevant(record), lambda clause: (clause.likely, clause.topic)):
        column = f"clauses.{topic}" if likely else f"to_check.{topic}"
        row[column] = "\n\n".join(f"[p. {clause.page}] {clause.text}" for clause in passages)
    if record.text is not None:
        row["text"] = record.text
    return row


def clause_rows(record: Record) -> list[list[Cell]]:
    return [
        [record.file, one.topic, one.page, one.score, one.text, "likely" if one.likely else "to check", one.says]
        for one in _relevant(record)
    ]


def fee_rows(record: Record) -> list[list[Cell]]:
    """A row for each amount in the contract's tables, under FEE_COLUMNS."""
    return [
        [record.file, fee.item, fee.heading, Decimal(fee.value), fee.currency, fee.per, fee.page] for fee in record.fees
    ]


def table(rows: list[Row]) -> Iterator[list[Cell]]:
    """The header and then the rows, with a column for every label that any row has."""
    columns = list(dict.fromkeys((*(column for row in rows for column in row), *COLUMNS)))
    columns.sort(key=lambda column: column if column.startswith(("clauses.", "to_check.")) else "")
    yield list(columns)
    for row in rows:
        yield [row.get(column) for column in columns]


def _relevant(record: Record) -> list[Clause]:
    """The likely clauses and then those to check, each by topic and best first."""
    relevant = [clause for clause in record.clauses or () if clause.relevant]
    return sorted(relevant, key=lambda clause: (not clause.likely, clause.topic, -clause.score))


def _joined(texts: Iterable[str]) -> str | None:
    return "; ".join(texts) or None


def _text(value: Value | None) -> str | None:
    return value.value if value else None


def _in_words(duration: Value | None) -> str | None:
    return duration_in_words(duration.value) if duration else None


def _with_purpose(amount: Amount) -> str:
    return f"{amount.purpose}: {_amount(amount)}" + (f" per {amount.per}" if amount.per else "")


def _amount(amount: Amount) -> str:
    return f"{amount.value} {amount.currency}" if amount.currency else amount.value


def _date(value: Value | None) -> date | str | None:
    """A month without a day stays text."""
    if value is None:
        return None
    return date.fromisoformat(value.value) if value.value.count("-") == 2 else value.value


COLUMNS = tuple(_standard_cells(Record(""), date.min))
