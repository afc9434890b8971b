import json

import pytest

from lexiscan.extraction import Extractor
from lexiscan.reading import Document, Page, ReadWarning, read
from lexiscan.record import Record
from lexiscan.validation import build_record
from models.text.spans import Span

CONTRACT = """SUPPLY AGREEMENT

This Agreement is made on 1 January 2024 between Veltrana Corporation Ltd. (the “Supplier”) and Harrow & Finchley \
LLC (“Harrow” or the “Buyer”).

Veltrana Corp. shall deliver the goods for a total price of INR 25 lakh. The term of this Agreement is two years.

This Agreement is governed by the laws of Maharashtra, India.
"""


def record_of(text, **options):
    return Extractor(use_tagger=False, **options).record(read(text.encode(), "a.txt"), "a.txt", include_text=True)


def test_a_state_named_beside_federal_law_is_the_jurisdiction_however_sure_the_country_is():
    text = "It is governed by the laws of the United States and of Texas."
    country, state = text.index("United"), text.index("Texas")
    mentions = [Span(country, country + 13, "JUR", 0.99), Span(state, state + 5, "JUR", 0.6)]
    assert build_record(read(text.encode(), "a.txt"), mentions).jurisdiction.code == "US-TX"


def test_a_complete_contract_needs_no_review():
    record = record_of(CONTRACT)
    assert [(party.name, party.aliases) for party in record.parties] == [
        ("Veltrana Corporation Ltd.", ["Supplier", "Veltrana Corp."]),
        ("Harrow & Finchley LLC", ["Harrow", "Buyer"]),
    ]
    assert (record.termination_date.value, record.termination_date.derived) == ("2025-12-31", True)
    assert (record.jurisdiction.value, record.jurisdiction.code) == ("Maharashtra, India", "IN-MH")
    assert (record.total_value.value, record.total_value.currency) == ("2500000.00", "INR")
    assert (record.warnings, record.needs_review) == ([], False)


def test_mentions_lead_to_the_evidence():
    record = record_of(CONTRACT)
    assert [record.entities[index].text for index in record.termination_date.mentions] == [
        "1 January 2024",
        "two years",
    ]
    assert all(record.text[entity.start : entity.end] == entity.text for entity in record.entities)


def test_a_record_survives_json():
    record = record_of(CONTRACT)
    assert Record.from_dict(json.loads(json.dumps(record.to_dict()))) == record
    assert "text" not in Record.failed("a.pdf", "Damaged.").to_dict()


@pytest.mark.parametrize(("order", "value"), [("dmy", "2021-09-04"), ("mdy", "2021-04-09")])
def test_the_date_order_settles_an_ambiguous_date(order, value):
    text = CONTRACT.replace("1 January 2024", "04/09/2021")
    assert record_of(text).needs_review
    record = record_of(text, date_order=order)
    assert (record.effective_date.value, record.needs_review) == (value, False)


def test_dates_out_of_order_lose_confidence():
    text = "This Agreement is effective as of June 1, 2024 and shall terminate on May 31, {}."
    right, wrong = record_of(text.format(2025)), record_of(text.format(2023))
    assert wrong.effective_date.confidence == pytest.approx(right.effective_date.confidence - 0.4, abs=0.05)
    assert wrong.termination_date.confidence == pytest.approx(right.termination_date.confidence - 0.4, abs=0.05)


def test_each_missing_field_is_named():
    record = record_of("The goods are blue.")
    assert [warning.code for warning in record.warnings] == ["missing_field"] * 4
    assert record.needs_review


def test_the_readers_warnings_are_passed_on():
    document = read(CONTRACT.encode(), "a.txt")
    document.warnings.append(ReadWarning("low_ocr_confidence", "Page 1 is hard to read."))
    record = Extractor(use_tagger=False).record(document, "a.txt")
    assert [warning.code for warning in record.warnings] == ["low_ocr_confidence"]
    assert record.needs_review


def test_a_projects_own_labels_become_fields():
    text = "Give 30 days or 30 Days or 9 days."
    spans = [Span(5, 12, "NOTICE", 0.6), Span(16, 23, "NOTICE", 0.9), Span(27, 33, "NOTICE", 0.7)]
    record = build_record(Document(text, [(0, 34)], [Page(1, 0, 34)]), spans, labels=["PARTY", "NOTICE", "RATE"])
    assert [(value.value, value.mentions) for value in record.fields["NOTICE"]] == [
        ("30 Days", [0, 1]),
        ("9 days", [2]),
    ]
    assert record.fields["RATE"] == []


@pytest.mark.parametrize(
    ("ocr", "names"), [(True, ["Ana Harcke", "Orvane Inc."]), (False, ["Ana Hareke", "Orvane Ine."])]
)
def test_a_misread_name_is_corrected_only_on_a_scanned_page(ocr, names):
    text = "This Agreement is between Ana Hareke and Orvane Ine. " + "HARCKE shall work. " * 3
    document = Document(text, [(0, 52), (53, len(text))], [Page(1, 0, len(text), ocr=ocr)])
    assert [party.name for party in Extractor(use_tagger=False).record(document, "a.pdf").parties] == names


def test_a_scanned_name_loses_its_specks_and_keeps_its_initials():
    text = 'This Agreement is between QRX Freight Inc. ("QRXF") and Orvane Company:, LLC. ' + "QRXF shall pay. " * 3
    document = Document(text, [(0, 77), (78, len(text))], [Page(1, 0, len(text), ocr=True)])
    parties = Extractor(use_tagger=False).record(document, "a.pdf").parties
    assert [party.name for party in parties] == ["QRX Freight Inc.", "Orvane Company, LLC"]


@pytest.mark.parametrize(
    "text", ["For four years after the closing, Seller shall sell no pumps.", "It is held in escrow for four years."]
)
def test_another_period_is_not_the_term_however_sure_the_tagger(text):
    span = Span(text.index("four"), text.index("four") + 10, "TERM", 0.95)
    assert build_record(Document(text, [(0, len(text))], [Page(1, 0, len(text))]), [span]).term is None


@pytest.mark.parametrize("confidence", [0.4, 0.6, 0.9])
def test_a_consortium_that_only_signs_stands_together_whatever_the_confidence(confidence):
    stems = [
        "Orvane",
        "Dunmarrow",
        "Veltrana",
        "Quillmere",
        "Brookfinch",
        "Tessaly",
        "Wrenmoor",
        "Haldicott",
        "Fennick",
    ]
    names = [f"{stem} Cables Ltd." for stem in stems]
    text = "The cable shall be kept in repair.\n\n" * 300 + "".join(f"{name}\nBy: ________\n\n" for name in names)
    document = read(text.encode(), "cable.txt")
    mentions = [Span(at := document.text.index(name), at + len(name), "PARTY", confidence) for name in names]
    record = build_record(document, mentions, file="cable.txt", model="test")
    assert [party.name for party in record.parties] == names
