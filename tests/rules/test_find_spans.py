from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.reading import Document, Page
from lexiscan.rules import find_spans, without_overlaps
from lexiscan.rules.signers import find_signers
from lexiscan.validation import build_record
from models.text.spans import DEFAULT_LABELS, Span

quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)
PIECES = [
    *("This Agreement", "is made between", "and", "Orvane", "Inc.", "İstanbul", "L.P.", "(the “Company”)", ",", "&"),
    *("effective as of", "May 3, 2021", "04/09/21", "31", "the term is", "two (2)", "years", "expires on", "/s/"),
    *(
        "governed by the laws of",
        "the State of",
        "Ohio",
        "$",
        "1,000",
        "million",
        "Dollars",
        "Employee",
        "\n",
        "(",
        ".",
    ),
]
contract_like = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map(" ".join)


def marked(text):
    return [(span.label, text[span.start : span.end]) for span in find_spans(text) if span.confidence >= 0.5]


def test_each_label_is_marked_exactly():
    text = (
        "This Agreement between Orvane Inc. and Ana Roe (“Buyer”) takes effect on 3 May 2021, continues for two (2) "
        "years, expires on May 2, 2023, costs US$4.5 million and is governed by the laws of the State of New York."
    )
    assert marked(text) == [
        ("PARTY", "Orvane Inc."),
        ("PARTY", "Ana Roe"),
        ("EDATE", "3 May 2021"),
        ("TERM", "two (2) years"),
        ("TDATE", "May 2, 2023"),
        ("MONEY", "US$4.5 million"),
        ("JUR", "New York"),
    ]


@quick
@given(contract_like)
def test_hits_are_ordered_trimmed_and_inside_the_text(text):
    spans = find_spans(text)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    for span in spans + find_signers(text):
        assert 0 <= span.start < span.end <= len(text)
        assert text[span.start : span.end] == text[span.start : span.end].strip()
        assert span.label in DEFAULT_LABELS
        assert 0 < span.confidence <= 1


@quick
@given(contract_like, st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from(DEFAULT_LABELS))))
def test_any_spans_can_be_validated(text, guesses):
    spans = [Span(*sorted((int(a * len(text)), int(b * len(text)))), label, 0.9) for a, b, label in guesses]
    spans = [span for span in spans if span.start < span.end] + find_spans(text)
    record = build_record(Document(text, [(0, len(text))], [Page(1, 0, len(text))]), spans)
    assert all(text[entity.start : entity.end] == entity.text for entity in record.entities)
    assert all(record.entities[index].label == "PARTY" for party in record.parties for index in party.mentions)
    assert all(record.entities[index].label == "MONEY" for amount in record.amounts for index in amount.mentions)


def test_the_more_confident_span_wins_an_overlap():
    spans = [Span(0, 9, "A", 0.5), Span(2, 4, "B", 0.9), Span(4, 6, "C", 0.1), Span(5, 12, "D", 0.2)]
    assert [span.label for span in without_overlaps(spans)] == ["B", "D"]


@pytest.mark.parametrize("filler", ["_", " ", "1,", "1 ", "one ", "Orvane ", "(", "$", "as of the ", "/s/ "])
def test_a_long_run_of_one_thing_hides_nothing_after_it(filler):
    text = f"{filler * 5000} and this Agreement of 2020 is governed by the laws of Manitoba."
    assert marked(text)[-1] == ("JUR", "Manitoba")
