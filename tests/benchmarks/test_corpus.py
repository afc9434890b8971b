import re
from datetime import date

import pytest

from benchmarks.corpus import load, vary
from benchmarks.corpus.contracts import DATES, NAMES, last_day, read_date, read_kind

CONTRACTS = load()
SINGLE = ("title", "effective_date", "termination_date", "term", "jurisdiction", "venue", "renewal_term")


def faults(contract):
    fields = contract.fields
    if re.search("[{}]", contract.text):
        yield "a broken mark"
    yield from (f"two values of {name}: {fields[name]}" for name in SINGLE if len(fields[name]) > 1)
    for mention in contract.mentions:
        if mention.label in DATES and not "1990" < mention.value < "2130":
            yield f"the date {mention.value}"
        if mention.value.startswith("P0"):
            yield "an empty duration"
    if fields["effective_date"] and fields["termination_date"]:
        start, end = fields["effective_date"][0], fields["termination_date"][0]
        if end <= start:
            yield "an end before the start"
        for term in fields["term"]:
            if abs(date.fromisoformat(last_day(start, term)) - date.fromisoformat(end)).days > 1:
                yield f"{term} from {start} does not end on {end}"


def test_the_marks_of_each_contract_agree():
    assert [(contract.id, fault) for contract in CONTRACTS for fault in faults(contract)] == []


def test_marks_become_clean_text_spans_and_fields(tmp_path):
    path = tmp_path / "lease.txt"
    path.write_text(
        "=== IN lease\nMr. {P landlord|A. Rao} lets for {T|eleven months} from {S|01/04/2024} at "
        "{M rent/1M|Rs. 1,500} ({W|Rupees Fifteen Hundred}). Courts at {V|Pune}. A. RAO"
    )
    [contract] = read_kind(path)
    assert [(span.label, contract.text[span.start : span.end]) for span in contract.spans] == [
        ("PARTY", "A. Rao"),
        ("TERM", "eleven months"),
        ("EDATE", "01/04/2024"),
        ("MONEY", "Rs. 1,500"),
        ("MONEY", "Rupees Fifteen Hundred"),
        ("JUR", "Pune"),
        ("PARTY", "A. RAO"),
    ]
    expected = {"parties": ["A. Rao"], "termination_date": ["2025-02-28"], "monthly_rent": ["INR 1500.00"]}
    assert expected.items() <= (contract.fields | contract.team_fields).items()


@pytest.mark.parametrize("seed", range(2))
def test_a_varied_version_keeps_its_gold_values_right(seed):
    for contract in CONTRACTS:
        version = vary(contract, seed, damage=0)
        assert version == vary(contract, seed, damage=0)
        assert list(faults(version)) == []
        assert len(version.fields["parties"]) == len(contract.fields["parties"])
        for mention, original in zip(version.mentions, contract.mentions, strict=True):
            words = " ".join(version.text[mention.start : mention.end].split())
            if mention.label in NAMES:
                assert words.lower() == mention.value.lower()
            elif mention.label in DATES and mention.value != original.value and "day" not in words.lower():
                assert read_date(words, version.region) == mention.value


def test_scan_damage_leaves_every_party_to_be_found():
    for contract in CONTRACTS:
        version = vary(contract, 0, damage=0.05)
        assert version.text != vary(contract, 0, damage=0).text
        assert all(name.lower() in " ".join(version.text.lower().split()) for name in version.fields["parties"])
