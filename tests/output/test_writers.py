import csv
import json
from datetime import datetime

import pytest
from openpyxl import load_workbook

from lexiscan.output import FORMATS, write_records
from lexiscan.record import Amount, Fee, Party, Record, Value

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]


def record(name="Müller GmbH", **fields):
    return Record("a.pdf", parties=[Party(name, [], 0.9, [0])], **fields)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def xlsx_rows(path):
    header, *rows = load_workbook(path).active.iter_rows()
    return [{heading.value: cell for heading, cell in zip(header, row, strict=True)} for row in rows]


def test_json_lines_go_to_standard_output(capsys):
    records = [record("Line\u2028break"), Record.failed("b.pdf", "Damaged.")]
    write_records(records, "jsonl", None)
    assert [Record.from_dict(json.loads(line)) for line in capsys.readouterr().out.splitlines()] == records


def test_every_label_of_any_record_gets_a_column(tmp_path):
    fields = {"NOTICE": [Value("30 days", 1, []), Value("9 days", 1, [])], "status": [Value("draft", 1, [])]}
    write_records([Record.failed("b.pdf", "Damaged."), record(fields=fields)], "csv", tmp_path / "a.csv")
    failed, good = csv_rows(tmp_path / "a.csv")
    assert (failed["error"], failed["needs_review"], failed["NOTICE"]) == ("Damaged.", "true", "")
    assert (good["parties"], good["NOTICE"]) == ("Müller GmbH", "30 days; 9 days")
    assert (good["status"], good["fields.status"]) == ("ok", "draft")


def test_text_never_becomes_a_formula(tmp_path):
    records = [record(text, fields={"=label": []}) for text in FORMULAS]
    write_records(records, "csv", tmp_path / "a.csv")
    write_records(records, "xlsx", tmp_path / "a.xlsx")
    assert [row["parties"] for row in csv_rows(tmp_path / "a.csv")] == [f"'{text}" for text in FORMULAS]
    assert "'=label" in csv_rows(tmp_path / "a.csv")[0]
    assert [row["parties"].value for row in xlsx_rows(tmp_path / "a.xlsx")] == FORMULAS
    assert all(cell.data_type != "f" for row in load_workbook(tmp_path / "a.xlsx").active for cell in row)


def test_a_workbook_has_real_dates_and_exact_amounts(tmp_path):
    records = [
        record(effective_date=Value("2024-01-31", 1, []), total_value=Amount("12.50", 1, [], "USD")),
        record(effective_date=Value("2027-10", 1, []), total_value=Amount("12345678901234567.89", 1, [], "IDR")),
        record("Bell\x07", text="word " * 10_000),
    ]
    write_records(records, "xlsx", tmp_path / "a.xlsx")
    day, month, long = xlsx_rows(tmp_path / "a.xlsx")
    assert (day["effective_date"].value, day["total_value"].value) == (datetime(2024, 1, 31), 12.5)
    assert (month["effective_date"].value, month["total_value"].value) == ("2027-10", "12345678901234567.89")
    assert long["text"].value.endswith("limit]")


def interrupted(count):
    yield from [record()] * count
    raise KeyboardInterrupt


def test_an_interrupted_run_keeps_its_records(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_records(interrupted(2), "csv", tmp_path / "a.csv")
    assert len(csv_rows(tmp_path / "a.csv")) == 2


@pytest.mark.parametrize("format", FORMATS)
def test_a_run_that_cannot_start_leaves_the_earlier_file(tmp_path, format):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_records(interrupted(0), format, tmp_path / "out")
    assert (tmp_path / "out").read_text() == "earlier"


def test_fee_schedules_are_written_as_rows_of_a_csv_file(capsys):
    fees = [Fee("=Hosting", "Price", "90.00", "EUR", "P1M", 2, []), Fee("Set-up", None, "400.00", "EUR", None, 2, [])]
    write_records([Record("a.pdf", fees=fees), Record("b.pdf")], "fees-csv", None)
    assert list(csv.reader(capsys.readouterr().out.splitlines())) == [
        ["file", "item", "heading", "value", "currency", "per", "page"],
        ["a.pdf", "'=Hosting", "Price", "90.00", "EUR", "P1M", "2"],
        ["a.pdf", "Set-up", "", "400.00", "EUR", "", "2"],
    ]
