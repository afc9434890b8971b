"""The report as a workbook: a summary, contracts by topics, and the passages found, to check and rejected."""

import re
from collections.abc import Sequence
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
from diligence.recall.contracts import METHOD
from diligence.report.rows import KEY, Report, ReportCell, review_of
from lexiscan.output.writers import xlsx_cell
from training.clauses.findings import Finding
from training.models.clauses import Decision, StoredClause

MOST_PASSAGES = 900_000
MOST_TO_DOWNLOAD = 100_000
MOST_LINKS = 65_000
"""Excel takes a sheet with more for a damaged one."""
LINE, HIGHEST_ROW = 15, 409
"""In points."""
# A row is only so high, so a longer passage goes on in the next, where it can be read and printed.
PART = re.compile(r".{1,1800}(?:\s+|\Z)|.{1,1800}", re.DOTALL)
FONT = partial(Font, name="Calibri", size=11)
TOP = Alignment(wrap_text=True, horizontal="left", vertical="top")
LOOKS: dict[str, dict[str, Any]] = {
    "plain": {"alignment": TOP},
    "title": {"font": FONT(bold=True, size=16)},
    "heading": {"font": FONT(bold=True, color="FFFFFF"), "fill": PatternFill("solid", "1B2433")},
    "link": {"font": FONT(color="1D4ED8", underline="single")},
    "day": {"number_format": "d mmm yyyy"},
    Finding.CONFIRMED: {"fill": PatternFill("solid", "C9EBD6")},
    Finding.LIKELY: {"fill": PatternFill("solid", "E9F6EE")},
    Finding.TO_CHECK: {"font": FONT(color="865008")},
    Finding.NONE: {"font": FONT(color="5B6678")},
    Finding.NOT_SEARCHED: {"fill": PatternFill("solid", "FDECEA")},
}


class ReportSheet:
    def __init__(self, book: Workbook, title: str, widths: Sequence[int], *, freeze: str | None = None) -> None:
        self.sheet, self.widths, self.height, self.links = book.create_sheet(title), widths, 0, 0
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

    def add(self, *contents: Any, merged: bool = False) -> None:
        """Add a row that is high enough for its text, since not every program fits rows on opening."""
        cells = [cell if hasattr(cell, "style") else self.cell(cell) for cell in contents]
        widths = [sum(self.widths)] if merged else self.widths
        self.height += 1
        lines = max((_lines(cell.value, width) for cell, width in zip(cells, widths, strict=False)), default=1)
        self.sheet.row_dimensions[self.height].height = min(HIGHEST_ROW, LINE * lines + 7)
        self.sheet.append(cells)
        del self.sheet.row_dimensions[self.height]  # it has been written

    def head(self, *titles: str) -> None:
        self.add(*(self.cell(title, "heading") for title in titles))

    def paragraph(self, text: str) -> None:
        row = self.height + 1
        self.sheet.merged_cells.add(f"A{row}:{get_column_letter(len(self.widths))}{row}")
        self.add(text, merged=True)

    def make_table(self) -> None:
        self.sheet.auto_filter.ref = f"A1:{get_column_letter(len(self.widths))}{self.height}"
        self.sheet.print_title_rows = "1:1"


def _lines(content: Any, width: int) -> int:
    """Estimate how many lines a cell's text wraps to. A column's width counts digits, and capitals are wider."""
    parts = content.split("\n") if isinstance(content, str) else [""]
    return sum(1 + int(len(part) * (1.4 if part.isupper() else 1.1) / width) for part in parts)


def _summary(sheet: ReportSheet, report: Report) -> None:
    contracts = report.project.documents.contracts().count()
    sheet.add(sheet.cell(f"Due diligence: {report.project.name}", "title"), merged=True)
    sheet.paragraph(f"Contracts: {contracts:,}. As of {timezone.localtime():%-d %B %Y, %H:%M %Z}.")
    if report.scope:
        sheet.paragraph(f"The other sheets hold only contracts with {report.scope}. This one counts them all.")
    sheet.add()
    sheet.head("Topic", "Definition", *Finding.labels, "May be missing")
    for line in report.summary():
        missed = f"{line.missed.text} {line.screen}".strip()
        sheet.add(line.topic.title, line.topic.definition, *line.contracts.values(), missed)
    sheet.add()
    sheet.paragraph(KEY)
    sheet.paragraph(METHOD)


def _passages(book: Workbook, title: str, clauses: QuerySet[StoredClause], address: str) -> dict[tuple[int, int], int]:
    """Write a sheet of passages, and return the first row of each contract's on each topic."""
    sheet = ReportSheet(book, title, [32, 24, 10, 100, 16, 16, 13, 9, 30], freeze="A2")
    sheet.head("Contract", "Topic", "Page", "Passage", "Review", "By", "On", "Score", "In short")
    first_rows: dict[tuple[int, int], int] = {}
    for clause in clauses.prefetch_related("document", "topic", "decided_by").iterator(5000):
        first_rows.setdefault((clause.document_id, clause.topic_id), sheet.height + 1)
        link = address and f"{address}{clause.document_id}/#at-{clause.start}-{clause.end}"
        about = clause.document.name, clause.topic.title
        for number, part in enumerate(PART.findall(clause.wording)):
            place = sheet.cell("continued") if number else sheet.cell(clause.page, "link" if link else "plain", link)
            day = sheet.cell(clause.decided_at and timezone.localdate(clause.decided_at), "day")
            says = clause.says if clause.likely and not number else None
            sheet.add(*about, place, part, *review_of(clause), day, clause.score and round(clause.score, 2), says)
    sheet.make_table()
    return first_rows


def _in_words(cell: ReportCell) -> str:
    pages = f"{'Pages' if len(cell.pages) > 1 else 'Page'} {', '.join(map(str, cell.pages))}" if cell.pages else ""
    return "\n".join(filter(None, [cell.verdict, cell.says, pages]))


def _grid(sheet: ReportSheet, report: Report, first_rows: dict[tuple[int, int], int]) -> None:
    sheet.head("Contract", *(topic.title for topic in report.topics), "Problems in reading")
    for row in report.rows(report.contracts):
        cells = []
        for cell in row.cells:
            first = first_rows.get((row.id, cell.topic.pk))
            link = Hyperlink(ref="", location=f"Passages!A{first}") if first else None
            cells.append(sheet.cell(_in_words(cell), cell.finding, link))
        sheet.add(row.name, *cells, row.note)
    sheet.make_table()


def workbook_write(report: Report, stream: IO[bytes], *, site: str = "", download: bool = False) -> None:
    """Write the report as XLSX. With the site's address, each page number is a link to its passage."""
    most = MOST_TO_DOWNLOAD if download else MOST_PASSAGES
    if (count := report.passages().count()) > most:
        raise RefusedError(
            f"The report has {count:,} passages, and the limit here is {most:,}. Export one topic at a time"
            + (", or use the command “lexiscan report”." if download else ".")
        )
    book = Workbook(write_only=True)
    for name, look in LOOKS.items():
        usual = {"font": FONT(), "alignment": Alignment() if name == "title" else TOP}
        book.add_named_style(NamedStyle(f"Report {name}", **usual | look))
    summary = ReportSheet(book, "Summary", [28, 44, *[14] * len(Finding), 60])
    _summary(summary, report)
    grid = ReportSheet(book, "Contracts", [40, *[22] * len(report.topics), 40], freeze="B2")
    address = site and site + reverse("contracts", args=[report.project.slug])
    _grid(grid, report, _passages(book, "Passages", report.passages(), address))
    to_check = report.passages("to_check").order_by("-probability", "pk")
    if to_check.count() > most - count:
        summary.paragraph(f"The sheet “To check” holds only the likeliest {most - count:,} passages.")
    _passages(book, "To check", to_check[: most - count], address)
    _passages(book, "Rejected", report.passages("rejected").filter(decision=Decision.REJECTED), address)
    book.save(stream)
    counts = f"contracts: {len(report.contracts):,}, topics: {len(report.topics)}"
    activity_record(report.project, Action.EXPORT, f"Exported the due-diligence report as XLSX ({counts}).")
