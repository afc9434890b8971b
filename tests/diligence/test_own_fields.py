"""A project's own typed fields, as reviewers correct, filter, sort and export them."""

import csv
import io
import subprocess
from datetime import datetime

import pytest
from openpyxl import load_workbook

from annotation.errors import RefusedError
from annotation.models import Label
from annotation.projects.services import label_add
from diligence.records.services import record_of
from diligence.review.services import value_verify
from tests.support.projects import ingest
from tests.support.tools import tool

API = "/api/v1/projects/deals/contracts"
TYPES = {"Rent": "money", "Break": "date", "Notice": "duration", "Rate": "percent", "Consent": "choice"}


@pytest.fixture
def filled(project, supply, reviewer, verify):
    """Two contracts with values, and one with none."""
    other = ingest(project, "A letter about a shop.", "supply.txt")
    ingest(project, "A letter about nothing.", "empty.txt")
    for name, type in TYPES.items():
        label_add(project, name=name, type=type, single=True)
    label_add(project, name="Guarantor", type="name")
    verify("RENT", "add", "€1,250.50 per month")
    verify("BREAK", "add", "9 June 2022")
    verify("NOTICE", "add", "one year")
    verify("RATE", "add", "7.5 %")
    verify("GUARANTOR", "add", "=Marsh & Lowe LLC")
    verify("CONSENT", "add", "yes", select="without the prior written consent")
    for field, value in {"RENT": "USD 900", "NOTICE": "90 days", "CONSENT": "No"}.items():
        revision = record_of(other).review.revision
        value_verify(other, field=field, action="add", value=value, by=reviewer, revision=revision)
    return supply.pk, other.pk


def test_a_correction_has_to_be_of_the_fields_type(project, filled, verify, admin_client):
    for name in TYPES:
        with pytest.raises(RefusedError, match="banana"):
            verify(name.upper(), "correct", "banana")
    (rent,) = verify("RENT", "correct", "1300").fields["RENT"]
    assert (rent.value, rent.currency) == ("1300.00", "EUR")

    Label.objects.filter(name="GUARANTOR").update(type="money", single=True)
    for page in ("contracts/?order=field.GUARANTOR", f"contracts/{filled[0]}/", "records.csv"):
        assert b"Lowe LLC" in admin_client.get(f"/projects/deals/{page}").getvalue()
    assert [one.value for one in verify("GUARANTOR", "correct", "£5").fields["GUARANTOR"]] == ["5.00"]


def test_values_are_filtered_and_sorted_by_their_type(filled, admin_client):
    first, second = filled
    empty = second + 1
    expected = {
        "field.RENT.min=1,000": [first],
        "field.RENT.max=EUR+1000": [],
        "field.RENT=(none)": [empty],
        "field.BREAK.min=2022-06-09&field.BREAK.max=9+June+2022": [first],
        "field.NOTICE=12+months": [first],
        "field.NOTICE.max=6+months": [second],
        "field.RATE=7.50": [first],
        "field.CONSENT=no": [second],
        "field.GUARANTOR=marsh+and+lowe": [first],
        "order=field.RENT": [second, first, empty],
        "order=-field.NOTICE": [first, second, empty],
    }
    found = {query: [row["id"] for row in admin_client.get(f"{API}/?{query}").json()["results"]] for query in expected}
    assert found == expected
    assert "Rent: “banana”" in admin_client.get(f"{API}/?field.RENT.min=banana").json()["error"]["message"]
    assert b"EUR 1,250.50" in admin_client.get("/projects/deals/contracts/?field.RENT.min=1000").content


def test_the_workbook_has_real_numbers_and_dates_and_libreoffice_reads_the_same(filled, admin_client, tmp_path):
    (tmp_path / "records.xlsx").write_bytes(admin_client.get(f"{API}/export/xlsx/?order=-field.RENT").getvalue())
    headings, cells, *_ = load_workbook(tmp_path / "records.xlsx")["Contracts"].values
    row = dict(zip(headings, cells, strict=True))
    assert [row[key] for key in ("RENT", "RENT_currency", "BREAK", "RATE")] == [
        1250.5,
        "EUR",
        datetime(2022, 6, 9),
        7.5,
    ]

    office = [tool("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", tmp_path]
    subprocess.run([*office, *convert, tmp_path / "records.xlsx"], check=True, capture_output=True, timeout=600)
    opened, same_name, _ = csv.DictReader(io.StringIO((tmp_path / "records.csv").read_text("utf-8")))
    assert (int(opened["id"]), int(same_name["id"])) == filled
    assert [opened[key] for key in ("RENT", "BREAK", "NOTICE_in_words")] == ["1250.5", "2022-06-09", "1 year"]
    assert opened["GUARANTOR"] == "=Marsh & Lowe LLC"
    assert (opened["CONSENT"], opened["CONSENT_evidence"]) == ("Yes", "[p. 1] without the prior written consent")
