"""Small texts with the right answer, through the whole pipeline."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from lexiscan.extraction import Extractor
from lexiscan.reading import read
from lexiscan.values.durations import parse_duration
from lexiscan.values.text import squeeze

HERE = Path(__file__).parent


def cases():
    for line in (HERE / "cases.jsonl").read_text(encoding="utf-8").split("\n"):
        if line:
            case = json.loads(line)
            yield pytest.param(case["text"], case["want"], id=case["id"])
    for number, line in enumerate((HERE / "more_cases.txt").read_text(encoding="utf-8").split("\n"), 1):
        if line and not line.startswith("#"):
            text, want = line.split(" => ")
            yield pytest.param(text.replace("\\n", "\n"), json.loads(want), id=f"line-{number}")


@pytest.fixture(scope="module", params=["starter", "patterns"])
def extractor(request):
    return Extractor(use_tagger=request.param == "starter")


def comparable(key, value):
    if key == "term":
        return parse_duration(value).length
    return squeeze(value.split(",")[0]) if key == "jurisdiction" else value


@pytest.mark.parametrize(("text", "want"), list(cases()))
def test_case(extractor, text, want):
    record = extractor.record(read(text.encode(), "case.txt"), "case.txt")
    codes = {warning.code for warning in record.warnings}
    for key, wanted in want.items():
        if key == "warnings":
            assert set(wanted) <= codes
        elif key == "quiet":
            assert not set(wanted) & codes
        elif key == "code":
            assert record.jurisdiction.code == wanted
        elif key == "amounts":
            found = {(Decimal(amount.value), amount.currency) for amount in record.amounts}
            assert found == {(Decimal(value), currency) for value, currency in map(str.split, wanted)}
        elif key == "parties":
            assert [squeeze(party.name) for party in record.parties] == [squeeze(name) for name in wanted]
        else:
            field = getattr(record, key)
            assert ([comparable(key, field.value)] if field else []) == [comparable(key, value) for value in wanted]
