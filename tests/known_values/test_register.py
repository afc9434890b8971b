import json
import re
from datetime import datetime

import pytest
from openpyxl import Workbook

from lexiscan.fields.schema import Field
from lexiscan.known_values import RegisterError, read_register

VALUES = {"PARTY": ["Orvane, Inc.", "Ana Roe"], "EDATE": ["2021-09-25"], "TERM": ["P24M"], "JUR": ["Ohio"]}


def register(tmp_path, content, name="register.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_register(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        'id,parties,effective_date,term,jurisdiction\na.pdf,"Orvane, Inc.; Ana Roe",2021-09-25,P24M,Ohio\n',
        "\ufeffFile Name;Party 1;Party 2;Start Date;Term (months);Governing Law\r\n"
        "a.pdf;Orvane, Inc.;Ana Roe;25.09.2021;24;Ohio\r\n;;;;;\r\n",
        "Contract register\n\nDOCUMENT\tCounterparty\tCommencement\tDuration\tLaw\n"
        " a.pdf \tOrvane, Inc. | Ana Roe\t25th Sept 2021\ttwenty-four months\tOhio",
        'sep=|\nRef|File|Supplier|Customer|Effective|Term|Law\n|a.pdf|"Orvane, Inc."|Ana Roe|44464|24 months|Ohio\n',
    ],
)
def test_every_layout_gives_the_same_values(tmp_path, content):
    (known,) = register(tmp_path, content)
    assert (known.document, known.values) == ("a.pdf", VALUES)


def test_a_workbook_with_a_cover_sheet_and_real_dates(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    sheet.append(["Our contracts"])
    sheet.append(["ID", "Parties", "Effective date", "Term in months", "Jurisdiction"])
    sheet.append([17, "Orvane, Inc.\nAna Roe", datetime(2021, 9, 25), 24, "Ohio"])
    workbook.save(tmp_path / "register.xlsx")
    (known,) = read_register(tmp_path / "register.xlsx")
    assert (known.document, known.line, known.values) == ("17", 3, VALUES)


def test_none_and_unknown_stay_apart(tmp_path):
    row = {"id": "a", "parties": [], "term": None, "Notice period": ["30 days"]}
    assert register(tmp_path, json.dumps(row), "a.jsonl")[0].values == {"PARTY": [], "Notice period": ["30 days"]}
    (known,) = register(tmp_path, "id,term,end date,law,start\na,n/a,Perpetual,,TBC\n")
    assert known.values == {"TERM": [], "TDATE": []}


def test_the_date_order_comes_from_the_setting_or_the_other_rows(tmp_path):
    assert register(tmp_path, "id,start\na,04/09/2021\nb,25/09/2021")[0].values == {"EDATE": ["2021-09-04"]}
    assert register(tmp_path, "id,start\na,04/09/2021", date_order="mdy")[0].values == {"EDATE": ["2021-04-09"]}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("id,party\na,Orvane, Inc.", "a.csv", "Line 2 has more cells"),
        ('id,party\na,"Orvane\nb,Dunmarrow\n', "a.csv", "Line 2.*quote"),
        ("party,start\nOrvane,2021-01-01", "a.csv", "No header row"),
        ("", "a.csv", "No header row"),
        ('{"id": "a"}\n{"id": ', "a.jsonl", "Line 2 is not JSON"),
        ("id,party", "a.xlsx", "not a workbook"),
        ("id,party", "a.ods", "CSV, XLSX or JSON Lines"),
    ],
)
def test_a_bad_register_names_the_line_and_the_fix(tmp_path, content, name, message):
    with pytest.raises(RegisterError, match=message):
        register(tmp_path, content, name)


def test_a_missing_file(tmp_path):
    with pytest.raises(RegisterError, match="cannot be opened"):
        read_register(tmp_path / "gone.csv")


def test_a_dot_groups_thousands_only_beside_decimal_commas(tmp_path):
    first, _ = register(tmp_path, "id;value\na;4.000\nb;12,50\nTotal;4.012,50")
    assert first.values == {"MONEY": ["4000"]}
    assert "thousands" in register(tmp_path, "id;value\na;4.000").problems[0]


@pytest.mark.parametrize(
    ("heading", "cell", "message"),
    [
        ("start", "04/09/2021", "2021-04-09 or 2021-09-04.*date order"),
        ("start", "31 June 2021", "not a date"),
        ("start", "on signature", "not a date"),
        ("term", "24", "unit"),
        ("value", "lots", "not an amount"),
    ],
)
def test_a_cell_that_cannot_be_read_is_reported_and_costs_nothing_else(tmp_path, heading, cell, message):
    rows = register(tmp_path, f"id,{heading},law\na,{cell},Ohio\n,,Utah\nb,,Iowa")
    assert [known.values for known in rows] == [{"JUR": ["Ohio"]}, {"JUR": ["Iowa"]}]
    assert re.search(f"Line 2, “{heading}”: “{cell}”.*{message}", rows.problems[0])
    assert rows.problems[1].startswith("Line 3 names no document")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_excels_encodings_and_a_public_registers_headings(tmp_path, encoding):
    content = "Contract Reference,Title,Supplier Name,Term,Awarded value\r\na,Data,Müller,2+1+1 years,£48\r\n"
    (known,) = register(tmp_path, content.encode(encoding))
    assert known.document == "a"
    assert known.values == {"Title": ["Data"], "PARTY": ["Müller"], "TERM": ["P2Y"], "MONEY": ["£48"]}


def test_every_worksheet_is_read_and_own_fields_by_their_types(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notes"])
    for name in ("North", "South"):
        sheet = workbook.create_sheet(name)
        sheet.append(["File", "Landlord", "Tenant", "Notice (days)", "Uplift", "Premises"])
        sheet.append([name, "Ana Roe", "Orvane Ltd", 30, 0.075, "Flat 2;\nMill Lane"])
        sheet["E2"].number_format = "0.0%"
    workbook.save(tmp_path / "a.xlsx")
    types = {"LANDLORD": "name", "NOTICE": "duration", "UPLIFT": "percent", "PREMISES": "text"}
    rows = read_register(tmp_path / "a.xlsx", fields=[Field(name, type, True) for name, type in types.items()])
    assert [known.place for known in rows] == ["North, line 2", "South, line 2"]
    assert list(rows[1].values) == ["LANDLORD", "PARTY", "NOTICE", "UPLIFT", "PREMISES"]
    assert list(rows[1].values.values())[2:] == [["P30D"], ["7.5"], ["Flat 2; Mill Lane"]]
    assert "“Sheet” was left out" in rows.problems[0]
