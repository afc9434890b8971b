"""Leases, loans, orders and letters as people write them, through the whole pipeline."""

import json
from pathlib import Path

import pytest

from lexiscan.extraction import Extractor
from lexiscan.reading import read


def cases():
    lines = Path(__file__).with_name("ordinary_cases.txt").read_text(encoding="utf-8").split("\n")
    for number, line in enumerate(lines, 1):
        if line and not line.startswith("#"):
            text, want = line.split(" => ")
            yield pytest.param(text.replace("\\n", "\n"), json.loads(want), id=f"line-{number}")


def words(*parts):
    return " ".join(filter(None, parts))


def answer(record, key, wanted):
    value, codes = getattr(record, key, None), {warning.code for warning in record.warnings}
    match key:
        case "parties":
            return [party.name for party in value]
        case "roles":
            return [party.role for party in record.parties]
        case "amounts":
            return [words(amount.value, amount.currency, amount.purpose, amount.per) for amount in value]
        case "total_value":
            return value and words(value.value, value.currency)
        case "master_agreement":
            return value and words(value.value, value.date)
        case "jurisdiction" | "venue":
            return value and value.value.split(",")[0]
        case "times":
            return record.renewal_term.times
        case "from_venue":
            return record.jurisdiction and record.jurisdiction.from_venue
        case "warnings":
            return [code for code in wanted if code in codes]
        case "quiet":
            return [code for code in wanted if code not in codes]
    return value and value.value


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


@pytest.mark.parametrize(("text", "want"), list(cases()))
def test_case(extractor, text, want):
    record = extractor.record(read(text.encode(), "case.txt"), "case.txt")
    assert {key: answer(record, key, wanted) for key, wanted in want.items()} == want
