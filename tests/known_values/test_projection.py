from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.known_values import KnownValues, project_values
from lexiscan.reading import read

DOCUMENT = read(
    """This Agreement is made on the 3rd day of May, 2021 between ORVANE CAPITAL, INCORPORATED, a Delaware \
corporation, and Müller & Finchley L.L.C. (the “Buyer”).

The Buyer shall not solicit staff for two years. The first invoice is due on May 3, 2021 and is for $4,000. \
Notice takes thirty (30) days. The cap is $9 million.

The term of this Agreement is two (2) years. This Agreement is governed by the laws of the State of Delaware.

Orvane Capital Inc.
""".encode(),
    "a.txt",
)


def project(**values):
    projection = project_values(DOCUMENT, KnownValues("a", 1, values))
    return projection, [(span.label, DOCUMENT.text[span.start : span.end]) for span in projection.spans]


def test_only_mentions_in_the_role_are_marked():
    projection, marked = project(EDATE=["2021-05-03"], TERM=["P24M"], JUR=["Delaware"], TDATE=[])
    assert marked == [("EDATE", "3rd day of May, 2021"), ("TERM", "two (2) years"), ("JUR", "Delaware")]
    assert projection.spans[-1].start == DOCUMENT.text.rindex("Delaware")
    assert (projection.unknown, projection.unplaced) == ({"PARTY", "MONEY"}, [])


def test_names_are_found_however_they_are_spelt():
    wanted = ["ORVANE CAPITAL, INCORPORATED", "Müller & Finchley L.L.C.", "Orvane Capital Inc."]
    for cells in (["Orvane Capital Inc", "Muller and Finchley LLC"], ["Orvane Capital, Inc., Müller & Finchley"]):
        assert [text for _, text in project(PARTY=cells)[1]] == wanted


def test_a_value_that_is_not_there_is_reported_and_leaves_its_label_unknown():
    projection, marked = project(PARTY=["Orvane Capital Inc.", "Dunmarrow Ltd"], JUR=["Ohio"], EDATE=[])
    assert projection.unplaced == [("PARTY", "Dunmarrow Ltd"), ("JUR", "Ohio")]
    assert projection.unknown == {"PARTY", "JUR", "TDATE", "TERM", "MONEY"}
    assert len(marked) == 2


def test_a_computed_end_date_is_placed_as_its_term():
    projection, marked = project(EDATE=["2021-05-03"], TDATE=["2023-05-02"])
    assert marked[1:] == [("TERM", "two (2) years")]
    assert not projection.unplaced
    assert not {"TERM", "TDATE"} & projection.unknown


def test_a_known_value_does_not_teach_that_other_amounts_are_no_money():
    assert project(MONEY=["4000"])[1] == [("MONEY", "$4,000"), ("MONEY", "$9 million")]
    assert "MONEY" in project(MONEY=[])[0].unknown


def test_a_projects_own_labels():
    assert project(NOTICE=["30 days"], ROLE=["the buyer"])[1][-2:] == [
        ("ROLE", "The Buyer"),
        ("NOTICE", "thirty (30) days"),
    ]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(["PARTY", "EDATE", "TDATE", "TERM", "JUR", "MONEY", "OWN"]),
        st.lists(st.text(max_size=6) | st.slices(len(DOCUMENT.text)).map(DOCUMENT.text.__getitem__), max_size=3),
    )
)
def test_spans_never_overlap_or_cross_a_sentence(values):
    spans = project(**values)[0].spans
    assert all(one.end <= other.start for one, other in pairwise(spans))
    assert all(any(start <= span.start < span.end <= end for start, end in DOCUMENT.sentences) for span in spans)


def test_naming_only_the_counterparty_does_not_teach_that_the_other_is_no_party():
    projection, marked = project(PARTY=["Müller & Finchley LLC"])
    assert (marked, projection.unplaced) == ([("PARTY", "Müller & Finchley L.L.C.")], [])
    assert "PARTY" in projection.unknown


def test_an_own_value_is_marked_only_where_it_plays_the_role():
    text = "Invoices are payable within thirty (30) days.\n\nIt renews unless a party gives thirty (30) days notice."
    document = read(text.encode(), "a.txt")
    (span,) = project_values(document, KnownValues("a", 1, {"NOTICE_PERIOD": ["30 days"]})).spans
    assert document.text[span.start :] == "thirty (30) days notice."


def test_an_own_field_keeps_the_words_that_it_shares_with_a_default_label():
    projection, marked = project(PARTY=["Müller & Finchley LLC"], BUYER=["Müller & Finchley LLC"])
    assert marked == [("BUYER", "Müller & Finchley L.L.C.")]
    assert [span.label for span in projection.covered] == ["PARTY"]
