"""Tables as rows and columns, in every format."""

import json

import pytest

from lexiscan.reading import Document, read
from tests.reading.word_files import docx, paragraph, table

ORDER = [
    ["Item", "Description", "Qty", "Price (CAD)"],
    ["1", "Cartons", "10,000", "12,000.00"],
    ["2", "Pallet wrap", "200", "3,700.00"],
    ["", "Total", "", "15,700.00"],
]
COVER = [["Customer", "Tarnwick Freight LLC"], ["Effective Date", "March 14, 2024"], ["Term", "2 years"]]


def html(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows) + "</table>"


def placed(rows, top=130):
    return [(72 + 120 * x, top + 18 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]


@pytest.fixture(params=["docx", "html", "pdf", "txt"])
def with_table(request, make):
    def document(rows):
        typed = "\n".join("".join(cell.ljust(24) for cell in row) for row in rows)
        data = {
            "docx": docx(paragraph("Order.") + table(*rows) + paragraph("End.")),
            "html": f"<p>Order.</p>{html(rows)}End.".encode(),
            "pdf": make.pdf([(72, 100, "Order."), *placed(rows), (72, 260, "End.")]),
            "txt": f"Order.\n\n{typed}\n\nEnd.".encode(),
        }[request.param]
        return read(data, f"a.{request.param}")

    return document


def texts(found):
    return [[cell.text for cell in row] for row in found.rows]


def headings(document, words):
    cell = document.cell_at(document.text.index(words))
    return cell.row_heading, cell.column_heading


def test_a_figure_knows_its_headings_also_after_it_was_stored(with_table):
    first = with_table(ORDER)
    for document in (first, Document.restore(first.text, [], json.loads(json.dumps(first.layout())), bytes)):
        assert [texts(found) for found in document.tables] == [ORDER]
        assert headings(document, "3,700") == ("Pallet wrap", "Price (CAD)")
        assert headings(document, "15,700") == ("Total", "Price (CAD)")
        assert document.cell_at(document.text.index("Qty")).below.text == "10,000"
        assert document.cell_at(0) is document.cell_at(len(document.text) - 1) is None


def test_a_label_knows_its_value(with_table):
    document = with_table(COVER)
    assert document.cell_at(document.text.index("Date")).right.text == "March 14, 2024"
    assert headings(document, "2 years") == ("Term", "")


def test_a_text_that_reader_2_stored_has_no_tables():
    layout = {
        "pages": [{"number": 1, "start": 0, "end": 2, "ocr": False, "confidence": None}],
        "warnings": [],
        "maps": [],
    }
    document = Document.restore("A.", [(0, 2)], layout, bytes)
    assert (document.tables, document.cell_at(0), document.signed_on) == ([], None, None)


def test_merged_cells_and_currency_signs_keep_the_columns_in_line():
    page = """<table><tr><th rowspan=2>Site<th colspan=4>Rent<tr><th colspan=2>2024<th colspan=2>2025
    <tr><td rowspan=2>Leith<td>$<td>900<td>$<td>950<tr><td>$<td>10<td>$<td>11</table>"""
    document = read(page.encode(), "a.html")
    assert document.text == "Site Rent\n2024 2025\nLeith $ 900 $ 950\n$ 10 $ 11"
    assert headings(document, "11") == ("Leith", "Rent 2025")
    assert document.cell_at(document.text.index("900")).text == "$ 900"


def test_a_word_cell_that_spans_rows_heads_each_of_them():
    rows = table(["Site", "Year", "Rent"], ["Leith", "1", "900"], ["~", "2", "950"])
    merged = rows.replace(f"<w:tc>{paragraph('~')}", "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/>")
    assert headings(read(docx(merged), "a.docx"), "950") == ("Leith", "Rent")


def test_a_pdf_table_keeps_wrapped_cells_whole_and_goes_on_over_the_page(make):
    first = [
        *placed([["Service", "Fee", "Notes"], ["Hosting", "$900", "Billed each month in"]], 740),
        (312, 771, "advance"),
    ]
    document = read(make.pdf(first, placed([["Support", "$300", "Optional"]], 60)), "a.pdf")
    assert headings(document, "$300") == ("Support", "Fee")
    assert document.cell_at(document.text.index("advance")).text == "Billed each month in advance"


def test_numbered_clauses_are_no_table(with_table):
    assert with_table([["1.", "The Buyer pays."], ["2.", "The Seller delivers."]]).tables == []


@pytest.mark.parametrize("align", ["top", "middle"])
def test_a_ruled_pdf_table_is_read_cell_by_cell(make, align):
    rows = [
        ["Customer", "Tarnwick Freight LLC, a Delaware company with its office at 12 Mill Lane in Portland, Oregon"],
        ["Effective Date Of The Subscription", "March 14, 2024"],
        ["Fees", "$24,000 a year, payable in advance within thirty days of the date of each invoice that is sent"],
    ]
    css = f"table {{ border-collapse: collapse }} td {{ border: 1px solid; padding: 1px; vertical-align: {align} }}"
    (page := make.page()).insert_htmlbox((72, 72, 400, 500), html(rows).replace("<tr><td", "<tr><td width=90"), css=css)
    document = read(page.parent.tobytes(), "a.pdf")
    assert [texts(found) for found in document.tables] == [rows]
    assert document.text.splitlines() == list(map(" ".join, rows))


def test_labels_with_long_values_need_no_borders(make):
    rows = [
        ["Customer", "Tarnwick Freight LLC, a Delaware company with its office in Portland"],
        ["Provider", "Quillmere Analytics, Inc., an Ohio corporation with its office in Akron"],
        ["Start Date", "March 14, 2024"],
    ]
    document = read(make.pdf(placed(rows)), "a.pdf")
    assert [texts(found) for found in document.tables] == [rows]
    assert document.text.splitlines() == list(map(" ".join, rows))
