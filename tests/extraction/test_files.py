"""Small made-up files that once gave a wrong record, with model-labelled answers."""

import json
from pathlib import Path

import pytest

from lexiscan.extraction import Extractor
from lexiscan.reading import find_sources

FILES = Path(__file__).with_name("files")
CASES = [json.loads(line) for line in (FILES / "expected.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


def answer(record, key, wanted):
    value = getattr(record, key, None)
    match key:
        case "parties":
            return sorted((party.name for party in value), key=lambda name: name in wanted and wanted.index(name))
        case "total_value":
            return value and f"{value.currency} {value.value}"
        case "jurisdiction" | "venue":
            return value and value.value.split(",")[0]
        case "text_has":
            return [words for words in wanted if words in record.text]
        case "text_lacks":
            return [words for words in wanted if words not in record.text]
        case "aliases_lack":
            return [alias for alias in wanted if all(alias not in party.aliases for party in record.parties)]
        case "warnings":
            return [code for code in wanted if any(warning.code == code for warning in value)]
        case "needs_review":
            return value
    return value and value.value


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_file(extractor, case):
    (source,) = find_sources([FILES / case["file"]])
    record = extractor.extract(source, include_text=True)
    assert {key: answer(record, key, wanted) for key, wanted in case["expect"].items()} == case["expect"], case["why"]
