"""Tables, fees, languages and a team's say over the register's columns."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from lexiscan.extraction import Extractor
from lexiscan.output import write_records
from lexiscan.output.table import record_row
from lexiscan.reading import read
from lexiscan.record import Record
from lexiscan.validation.columns import add_columns

RENEWING = (
    "HOSTING AGREEMENT\n\nThis Agreement is effective as of January 1, 2020. The term of this Agreement is one year. "
    "It renews automatically for successive one-year terms unless a party gives 60 days' notice."
)
PIECES = (
    "LEASE AGREEMENT|AMENDMENT|between|and|Mr.|Ana Roe|S/o|Orvane Ltd|hereinafter called|the|Tenant|(Landlord)|Tenant:|"
    "Term:|renews automatically for|two years|notice|\n|,|(|.|total price|Rs. 500|$|9,000|per month|dated|4 May 2021|"
    "courts of|Ohio|Dear|İ|I,"
)


def record_of(content, name="a.txt"):
    return Extractor(use_tagger=False).record(read(content.encode(), name), name, include_text=True)


def html_table(*rows, above=""):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return record_of(f"<html><body><p>{above}</p><table>{cells}</table></body></html>", "a.html")


def test_a_fee_schedule_exports_as_rows(tmp_path):
    record = html_table(
        ("Service", "Users", "Monthly fee (EUR)", "Set-up fee (EUR)"),
        ("Hosting", "250", "1,200", "500"),
        ("=Support", "40", "300", "500"),
    )
    assert record.total_value is None
    write_records([record], "xlsx", tmp_path / "a.xlsx")
    assert list(load_workbook(tmp_path / "a.xlsx")["Fees"].values)[1:] == [
        ("a.html", "Hosting", "Monthly fee (EUR)", 1200, "EUR", "P1M", 1),
        ("a.html", "Hosting", "Set-up fee (EUR)", 500, "EUR", None, 1),
        ("a.html", "=Support", "Monthly fee (EUR)", 300, "EUR", "P1M", 1),
        ("a.html", "=Support", "Set-up fee (EUR)", 500, "EUR", None, 1),
    ]


@pytest.mark.parametrize(
    ("heading", "above", "total"),
    [
        ("Amount (£)", "", "1150.00 GBP"),
        ("Amount", "All prices in NZD", "1150.00 NZD"),
        ("Amount (USD '000)", "", "1150000.00 USD"),
        ("Monthly fee (£)", "", None),
        ("Hours", "All prices in NZD", None),
    ],
)
def test_a_figure_knows_its_heading(heading, above, total):
    rows = (("Design", "1,000"), ("Subtotal", "1,000"), ("GST", "150"), ("Total", "1,150"))
    found = html_table(("Item", heading), *rows, above=above).total_value
    assert (found and f"{found.value} {found.currency}") == total


def test_a_row_says_where_the_contract_stands_on_a_day():
    row = record_row(record_of(RENEWING), date(2024, 3, 1))
    assert (row["standing"], row["period_end"], row["notice_by"]) == ("in_force", date(2024, 12, 31), date(2024, 11, 1))


def test_a_columns_evidence_cannot_be_taken_for_an_own_label():
    record = record_of(RENEWING)
    assert [record.entities[number].label for number in record.title.mentions] == ["record.title"]


def test_a_language_that_the_model_has_learnt_is_not_flagged():
    document = read(
        b"Der Vertrag beginnt am ersten Tag des Monats und endet, wenn er von einer Partei beendet wird.", "a.txt"
    )
    for languages, codes in ((("en",), ["unsupported_language"]), (("de",), [])):
        add_columns(record := Record("a.txt"), document, languages)
        assert (record.language.value, [warning.code for warning in record.warnings]) == ("de", codes)


def test_what_was_learnt_can_overrule_a_column():
    def rescore(key, proposals):
        return [proposal._replace(score=0.1) if key == "renewal_notice" else proposal for proposal in proposals]

    add_columns(record := Record("a.txt"), read(RENEWING.encode(), "a.txt"), rescore=rescore)
    assert (record.renewal_term.value, record.renewal_notice) == ("P1Y", None)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), min_size=3, max_size=30).map(" ".join))
def test_every_value_leads_to_words_of_the_text(text):
    record = record_of(f"Contract {text}")
    assert all(entity.text and record.text[entity.start : entity.end] == entity.text for entity in record.entities)
    assert all(number < len(record.entities) for value in record.values() for number in value.mentions)
    assert Record.from_dict(record.to_dict()) == record
