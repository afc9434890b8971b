"""Verified records as a download, which is sent while it is being made."""

import json
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.template.defaultfilters import pluralize
from django.utils.http import content_disposition_header

from annotation.activity.log import activity_record
from annotation.labelling.labels import topic_names
from annotation.models import Document, Kind, Project
from annotation.models.activity import Action
from diligence.records.services import outdated, project_records
from diligence.records.verified import ReviewedRecord
from lexiscan.output import write_records
from lexiscan.output.table import Row, record_row, table
from lexiscan.output.writers import csv_line
from models.text.spans import DEFAULT_LABELS

MOST_REMADE_IN_A_DOWNLOAD = 100
"""More outdated records than this are left to their job. Each row names the model that made it."""
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def reviewed_row(record: ReviewedRecord) -> Row:
    review = record.review
    verified = dict.fromkeys(f"{one.field} {one.verdict} by {one.by}" for one in review.verified)
    return record_row(record) | {
        "verified": "; ".join(verified) or None,
        "assignee": review.assignee,
        "signed_off_by": review.signed_off_by,
        "signed_off_on": datetime.fromisoformat(review.signed_off_at).date() if review.signed_off_at else None,
    }


def export_log(project: Project, count: int, ending: str) -> None:
    activity_record(project, Action.EXPORT, f"Exported {count:,} record{pluralize(count)} as {ending.upper()}.")


def records_download(project: Project, documents: QuerySet[Document], ending: str) -> StreamingHttpResponse:
    if ending not in CONTENT_TYPES:
        raise Http404
    export_log(project, documents.count(), ending)
    fresh = outdated(project).filter(pk__in=documents.values("pk")).count() <= MOST_REMADE_IN_A_DOWNLOAD
    records = project_records(project, documents, fresh=fresh, clauses=True)
    content: Iterator[bytes]
    if ending == "jsonl":
        content = (json.dumps(record.to_dict()).encode() + b"\n" for record in records)
    else:
        content = _csv(project, records) if ending == "csv" else _xlsx(records)
    disposition = content_disposition_header(True, f"{project.slug}.{ending}")
    return StreamingHttpResponse(content, CONTENT_TYPES[ending], headers={"Content-Disposition": disposition})


def _csv(project: Project, records: Iterator[ReviewedRecord]) -> Iterator[bytes]:
    """The heading goes out first, so it is taken from the project's labels and not from the records."""
    labels = list(project.labels.all())
    own = [label.name for label in labels if label.kind == Kind.ENTITY and label.name not in DEFAULT_LABELS]
    topics = [f"clauses.{name}" for name in topic_names(project)]
    blank = reviewed_row(ReviewedRecord("", fields={name: [] for name in own}))
    columns = next(table([blank | dict.fromkeys(topics)]))
    yield csv_line(columns).encode("utf-8-sig")
    for row in map(reviewed_row, records):
        yield csv_line(row.get(str(column)) for column in columns).encode(errors="backslashreplace")


def _xlsx(records: Iterator[ReviewedRecord]) -> Iterator[bytes]:
    """A workbook has to be whole before any of it can be sent."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.xlsx")
        write_records(records, "xlsx", path, row_of=reviewed_row)
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")
