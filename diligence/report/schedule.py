"""The report as a Word schedule: a summary, and for each topic a table of the clauses that were found."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import IO, Any

import docx
from django.utils import timezone
from docx.enum.section import WD_ORIENT
from docx.oxml import OxmlElement
from docx.shared import Cm, Pt

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.activity import Action
from diligence.recall.contracts import METHOD
from diligence.report.rows import KEY, Report, review_of
from lexiscan.output.writers import xml_text
from training.clauses.findings import Finding

MOST_PASSAGES = 10_000


def schedule_write(report: Report, stream: IO[bytes], *, site: str = "", download: bool = False) -> None:
    """Write the schedule in Word's own styles, so that it takes on the look of the report that it is pasted into."""
    if (count := report.passages().count()) > MOST_PASSAGES:
        raise RefusedError(
            f"The schedule would have {count:,} passages, and the limit is {MOST_PASSAGES:,}. Choose fewer topics."
        )
    document, summary = _blank(), report.summary()
    document.add_heading(xml_text(f"Schedule of clauses: {report.project.name}"), 1)
    total = report.project.documents.contracts().count()
    document.add_paragraph(f"Contracts: {total:,}. As of {timezone.localdate():%-d %B %Y}.")
    if report.scope:
        document.add_paragraph(xml_text(f"The first table counts them all. The rest hold those with {report.scope}."))
    counts = ([line.topic.title, *map(str, line.contracts.values())] for line in summary)
    _table(document, ["Topic", *Finding.labels], [9, *[3.3] * len(Finding)], counts)
    document.add_paragraph()
    document.add_paragraph(KEY)
    for line in summary:
        document.add_heading(xml_text(line.topic.title), 2)
        document.add_paragraph(xml_text(f"{line.topic.definition} {line.missed.text} {line.screen}".strip()))
        clauses = report.passages().filter(topic=line.topic).prefetch_related("document", "topic", "decided_by")
        rows = [
            [clause.document.name * (not number), str(clause.page), clause.wording, clause.says, review_of(clause)[0]]
            for _, of_contract in groupby(clauses, lambda clause: clause.document_id)
            for number, clause in enumerate(of_contract)
        ]
        if not rows:
            left = line.contracts[Finding.TO_CHECK]
            document.add_paragraph("No clause was found." + f" Contracts still to check: {left:,}." * bool(left))
        elif any(row[3] for row in rows):
            _table(document, ["Contract", "Page", "Clause", "In short", "Finding"], [5, 1.4, 12.5, 4, 2.6], rows)
        else:
            shorter = (row[:3] + row[4:] for row in rows)
            _table(document, ["Contract", "Page", "Clause", "Finding"], [5, 1.4, 16.5, 2.6], shorter)
    _not_searched(document, report)
    document.add_heading("Contracts that may be missing", 2)
    document.add_paragraph(METHOD)
    document.save(stream)
    said = f"Exported the due-diligence schedule as DOCX (passages: {count:,}, topics: {len(report.topics)})."
    activity_record(report.project, Action.EXPORT, said)


def _blank() -> Any:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.size = Pt(10)
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Cm(29.7), Cm(21)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    return document


def _not_searched(document: Any, report: Report) -> None:
    unsearched = Report(report.project, topics=report.topics, finding=Finding.NOT_SEARCHED, name=report.name)
    if unsearched.contracts:
        document.add_heading("Contracts that were not searched", 2)
        rows = unsearched.rows(unsearched.contracts)
        reasons = ([row.name, row.note or "The search for some topics has not reached it yet."] for row in rows)
        _table(document, ["Contract", "Why"], [9, 16.5], reasons)


def _table(document: Any, titles: Sequence[str], widths: Sequence[float], rows: Iterable[Sequence[str]]) -> None:
    table = document.add_table(0, len(titles), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    heading = table.add_row()
    heading._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeats it on every page
    for cell, title in zip(heading.cells, titles, strict=True):
        cell.paragraphs[0].add_run(title).bold = True
    for texts in rows:
        row = table.add_row()
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))  # keeps a clause on one page
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = xml_text(text)
