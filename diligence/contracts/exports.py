"""Verified records as a download, which is sent while it is being made."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import Truncator

from annotation.activity.log import activity_record
from annotation.labelling.labels import topic_names
from annotation.models import Document, Project
from annotation.models.activity import Action
from diligence.contracts.standing import amended_standings
from diligence.records.fields import DECIMAL, RecordField, bare, fields_of
from diligence.records.reasons import review_reasons
from diligence.records.services import outdated, project_records
from diligence.records.verified import ReviewedRecord, Verified
from lexiscan.output import write_records
from lexiscan.output.table import Cell, Row, record_row, table
from lexiscan.output.writers import csv_line
from lexiscan.values.text import one_line

MOST_REMADE_IN_A_DOWNLOAD = 100
"""More outdated records than this are left to their job. Each row names the model that made it."""
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
QUOTED = 80


class RegisterRows:
    """Makes a spreadsheet's row of each of a project's verified records, with standings as of a day."""

    def __init__(self, project: Project, day: date | None = None) -> None:
        self.day = day or timezone.localdate()
        self.fields = {field.name: field for field in fields_of(project)}
        self.amended = amended_standings(project, self.day)

    def __call__(self, record: ReviewedRecord) -> Row:
        review = record.review
        row: Row = {"file": record.file, "id": record.id, "deal": record.deal, "folder": record.folder}
        row["tags"] = ", ".join(record.tags) or None
        row |= record_row(replace(record, fields={}), self.day)
        if now := self.amended.get(record.id or 0):
            row |= {"standing": now.status, "period_end": now.period_end, "notice_by": now.notice_by}
        for field in self.fields.values():
            row |= _own_cells(field, record) if field.is_own else {}
        return row | {
            "review_reasons": " ".join(review_reasons(record)) or None,
            "verified": "; ".join(map(self._in_words, review.verified)) or None,
            "assignee": review.assignee,
            "signed_off_by": review.signed_off_by,
            "signed_off_on": datetime.fromisoformat(review.signed_off_at).date() if review.signed_off_at else None,
        }

    def _in_words(self, verified: Verified) -> str:
        field = self.fields.get(verified.field)
        value = {"name": verified.value, "value": verified.value, "currency": verified.currency}
        words = field.words(value) if field else Truncator(one_line(str(verified.value))).chars(QUOTED)
        return f"{verified.field} “{words}” {verified.verdict} by {verified.by}"


def _own_cells(field: RecordField, record: ReviewedRecord) -> Row:
    """One value is a real number or date. Several can only be text."""
    items = field.items(record)
    values = list(map(bare, items))
    cell: Cell = "; ".join(value["value"] for value in values) or None
    if isinstance(cell, str) and field.type in ("money", "number", "percent") and DECIMAL.fullmatch(cell):
        cell = Decimal(cell)
    elif isinstance(cell, str) and field.type == "date":
        with suppress(ValueError):
            cell = date.fromisoformat(cell)
    cells: Row = {field.name: cell}
    if field.type == "money":
        cells[f"{field.name}_currency"] = "; ".join(value.get("currency") or "" for value in values) or None
    elif field.type == "duration":
        cells[f"{field.name}_in_words"] = "; ".join(map(field.words, values)) or None
    elif field.type == "choice":
        passages = (record.entities[number] for item in items for number in item.mentions)
        cells[f"{field.name}_evidence"] = "\n\n".join(f"[p. {one.page}] {one.text}" for one in passages) or None
    return cells


def export_log(project: Project, count: int, ending: str) -> None:
    """Enter an export in the activity log."""
    activity_record(project, Action.EXPORT, f"Exported {count:,} record{pluralize(count)} as {ending.upper()}.")


def records_download(project: Project, documents: QuerySet[Document], ending: str, day: date) -> StreamingHttpResponse:
    """The documents' verified records and clauses, with their standings as of the day."""
    if ending not in CONTENT_TYPES:
        raise Http404
    export_log(project, documents.count(), ending)
    fresh = outdated(project).filter(pk__in=documents.values("pk")).count() <= MOST_REMADE_IN_A_DOWNLOAD
    records = project_records(project, documents, fresh=fresh, clauses=True)
    content: Iterator[bytes]
    if ending == "jsonl":
        content = (json.dumps(record.to_dict()).encode() + b"\n" for record in records)
    else:
        content = _csv(project, records, day) if ending == "csv" else _xlsx(project, records, day)
    disposition = content_disposition_header(True, f"{project.slug}.{ending}")
    return StreamingHttpResponse(content, CONTENT_TYPES[ending], headers={"Content-Disposition": disposition})


def _csv(project: Project, records: Iterator[ReviewedRecord], day: date) -> Iterator[bytes]:
    """The heading goes out first, so it is taken from the project's labels and not from the records."""
    row_of = RegisterRows(project, day)
    topics = [f"{finding}.{name}" for name in topic_names(project) for finding in ("clauses", "to_check")]
    blank = row_of(ReviewedRecord(""))
    columns = next(table([blank | dict.fromkeys(topics)]))
    yield csv_line(columns).encode("utf-8-sig")
    for row in map(row_of, records):
        yield csv_line(row.get(str(column)) for column in columns).encode(errors="backslashreplace")


def _xlsx(project: Project, records: Iterator[ReviewedRecord], day: date) -> Iterator[bytes]:
    """A workbook has to be whole before any of it can be sent."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.xlsx")
        write_records(records, "xlsx", path, row_of=RegisterRows(project, day))
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")
