"""The report as a workbook: a summary, contracts by topics, every passage, and what reviewers rejected."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.activity import Action
from diligence.recall.statements import ASSUMPTION
from diligence.report.rows import Finding, Report, ReportCell, review_of
from lexiscan.output.writers import xlsx_cell
from training.models.clauses import StoredClause

MOST_PASSAGES = 900_000
MOST_TO_DOWNLOAD = 100_000
MOST_LINKS = 65_000
"""Excel takes a sheet with more for a damaged one."""
CONTRACTS_AT_ONCE = 500
# A row is at most 409 points high, so a longer passage goes on in the next, where it can be read and printed.
PART = re.compile(r".{1,1800}(?:\s+|\Z)|.{1,1800}", re.DOTALL)
FONT = partial(Font, name="Calibri", size=11)
TOP = Alignment(wrap_text=True, vertical="top")
LOOKS: dict[str, dict[str, Any]] = {
    "plain": {"alignment": TOP},
    "title": {"font": FONT(bold=True, size=16)},
    "heading": {"font": FONT(bold=True, color="FFFFFF"), "fill": PatternFill("solid", "1B2433")},
    "link": {"font": FONT(color="1D4ED8", underline="single")},
    "day": {"number_format": "d mmm yyyy"},
    Finding.FOUND: {"fill": PatternFill("solid", "E7F6EE")},
    Finding.NONE: {"font": FONT(color="5B6678")},
    Finding.UNREAD: {"fill": PatternFill("solid", "FDF3DD")},
    Finding.UNREADABLE: {"fill": PatternFill("solid", "FDECEA")},
}
KEY = (
    "“None found” means that the contract was searched and nothing stands; it is no proof that there is nothing. "
    "“Not yet read” and “Could not be read” mean that it has not been searched for the topic. "
    "A passage that is “Not reviewed” was chosen by a model and no person has checked it; "
    "the higher its score, from 0 to 1, the likelier it is relevant. "
    "Pages are counted from the first page of the file; a format without pages has one."
)


class ReportSheet:
    def __init__(self, book: Workbook, title: str, widths: Sequence[int], *, freeze: str | None = None) -> None:
        self.sheet, self.width, self.height, self.links = book.create_sheet(title), len(widths), 0, 0
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width
        self.sheet.freeze_panes = freeze
        self.sheet.page_setup.orientation, self.sheet.page_setup.fitToHeight = "landscape", 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = True

    def cell(self, content: Any, look: str = "plain", link: Hyperlink | str | None = None) -> Any:
        cell = WriteOnlyCell(self.sheet, xlsx_cell(content))
        if isinstance(content, str):
            cell.data_type = "s"
        cell.style = f"Report {look}"
        if link and self.links < MOST_LINKS:
            cell.hyperlink, self.links = link, self.links + 1
        return cell

    def add(self, *cells: Any) -> None:
        self.sheet.append([cell if hasattr(cell, "style") else self.cell(cell) for cell in cells])
        self.height += 1

    def head(self, *titles: str) -> None:
        self.add(*(self.cell(title, "heading") for title in titles))

    def paragraph(self, text: str) -> None:
        row = self.height + 1
        self.sheet.row_dimensions[row].height = 15 * (1 + len(text) // 150)
        self.sheet.merged_cells.add(f"A{row}:{get_column_letter(self.width)}{row}")
        self.add(text)

    def make_table(self) -> None:
        self.sheet.auto_filter.ref = f"A1:{get_column_letter(self.width)}{self.height}"
        self.sheet.print_title_rows = "1:1"


def _summary(sheet: ReportSheet, report: Report, contracts: int) -> None:
    sheet.add(sheet.cell(f"Due diligence: {report.project.name}", "title"))
    sheet.paragraph(f"Contracts: {contracts:,}. As of {timezone.localtime():%-d %B %Y, %H:%M %Z}.")
    if report.finding or report.name:
        kept = [f"“{Finding(report.finding).label}”"] if report.finding else []
        kept += [f"“{report.name}” in the name"] if report.name else []
        sheet.paragraph(f"The other sheets hold only contracts with {' and '.join(kept)}. This one counts them all.")
    sheet.add()
    sheet.head("Topic", "Definition", *Finding.labels, "Recall")
    for line in report.summary():
        counts = (line.contracts[finding] for finding in Finding.values)
        sheet.add(line.topic.name, line.topic.definition, *counts, f"{line.statement.text} {line.screen}".strip())
    sheet.add()
    sheet.paragraph(KEY)
    sheet.paragraph(ASSUMPTION)


def _passages(sheet: ReportSheet, clauses: QuerySet[StoredClause], site: str, slug: str) -> dict[tuple[int, int], int]:
    """Returns the first row of each contract's passages on each topic."""
    sheet.head("Contract", "Topic", "Page", "Passage", "Review", "By", "On", "Score")
    columns = ("document", "document__name", "topic", "topic__name", "page", "text", "start", "end", "score")
    rows = clauses.order_by("document_id", "topic_id", "start")
    first_rows: dict[tuple[int, int], int] = {}
    for row in rows.values_list(*columns, "decision", "decided_by__username", "decided_at").iterator(2000):
        document, name, topic, topic_name, page, text, start, end, score, decision, by, at = row
        first_rows.setdefault((document, topic), sheet.height + 1)
        link = site and f"{site}{reverse('contract', args=[slug, document])}#at-{start}-{end}"
        for number, part in enumerate(PART.findall(text)):
            place = sheet.cell("continued") if number else sheet.cell(page, "link" if link else "plain", link)
            day = sheet.cell(at and timezone.localdate(at), "day")
            sheet.add(name, topic_name, place, part, *review_of(decision, by), day, score and round(score, 2))
    sheet.make_table()
    return first_rows


def _in_words(cell: ReportCell) -> str:
    pages = f"{'Pages' if len(cell.pages) > 1 else 'Page'} {', '.join(map(str, cell.pages))}"
    return f"{pages if cell.passages else cell.finding.label}\n{cell.review}".strip()


def _batches(ids: list[int]) -> Iterator[list[int]]:
    return (ids[first : first + CONTRACTS_AT_ONCE] for first in range(0, len(ids), CONTRACTS_AT_ONCE))


def _grid(sheet: ReportSheet, report: Report, ids: list[int], first_rows: dict[tuple[int, int], int]) -> None:
    sheet.head("Contract", *(topic.name for topic in report.topics), "Problems in reading")
    for row in (row for batch in _batches(ids) for row in report.rows(batch)):
        cells = []
        for cell in row.cells:
            first = first_rows.get((row.id, cell.topic.pk))
            link = Hyperlink(ref="", location=f"Passages!A{first}") if first else None
            cells.append(sheet.cell(_in_words(cell), cell.finding, link))
        sheet.add(row.name, *cells, row.note)
    sheet.make_table()


def report_write(report: Report, stream: IO[bytes], *, site: str = "", most: int = MOST_PASSAGES) -> None:
    """With the site's address, each page number is a link to its passage."""
    if (count := report.passages().count()) > most:
        raise RefusedError(
            f"The report has {count:,} passages, and the limit here is {most:,}. Export one topic at a time"
            + ("." if most == MOST_PASSAGES else ", or use the command “lexiscan report”.")
        )
    book, ids = Workbook(write_only=True), list(report.contracts().values_list("pk", flat=True))
    for name, look in LOOKS.items():
        usual = {"font": FONT(), "alignment": Alignment() if name == "title" else TOP}
        book.add_named_style(NamedStyle(f"Report {name}", **usual | look))
    contracts = report.project.documents.contracts().count()
    _summary(ReportSheet(book, "Summary", [26, 44, 10, 10, 10, 10, 60]), report, contracts)
    grid = ReportSheet(book, "Contracts", [40, *[19] * len(report.topics), 40], freeze="B2")
    widths, slug = [32, 22, 10, 100, 14, 16, 13, 9], report.project.slug
    first_rows = _passages(ReportSheet(book, "Passages", widths, freeze="A2"), report.passages(), site, slug)
    _grid(grid, report, ids, first_rows)
    _passages(ReportSheet(book, "Rejected", widths, freeze="A2"), report.passages(rejected=True), site, slug)
    book.save(stream)
    summary = f"Exported the due-diligence report as XLSX (contracts: {len(ids):,}, topics: {len(report.topics)})."
    activity_record(report.project, Action.EXPORT, summary)
