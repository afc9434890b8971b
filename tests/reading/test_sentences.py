import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.reading.sentences import LONGEST_SENTENCE, split_sentences


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Veltrana Pvt. Ltd. shall pay Rs. 75,000 under Invoice No. 4 and Section 2.1(a).", "Interest runs after."],
        ["It is made between Orvane Capital Inc. and Dunmarrow Ltd.", "This Agreement binds both."],
        ["It was signed by Orvane Capital Inc.", "Dunmarrow shall countersign."],
        ["Tobin R. Ashgrove and Mr. J. Pell sold it to Acme Co. Ltd. (the “Buyer”) on Sept. 21, 2019."],
        ["The fee is U.S. $5,000, payable at 5 p.m. Eastern Time to Marlowe Bank, N.A. of St. Louis."],
        ["They are called the “Parties.”", "Each is bound by Exhibit A.", "Delivery is set out in Section 4.", "So."],
        ["See Article V.", "The rent is Rs. 2.5 Crore for 900 sq. ft.", "It is due, e.g. On Demand."],
        ["1. Term.", "This Agreement lasts two years."],
        ["Section 2.1. Payment.", "The Buyer pays."],
        ["The parties agree as follows: 1. The Buyer pays.", "2. The Seller delivers."],
        ["THIS DEED IS MADE BY ACME INC. AND BETA CORP. AS OF TODAY.", "IT BINDS THEM."],
    ],
)
def test_a_paragraph_splits_only_at_the_ends_of_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["GOVERNING LAW", "Ohio law governs this Agreement."],
        ["ARTICLE 4\nPAYMENT", "4.1 Fees", "The Buyer shall pay:", "(a) the price; and", "(b) the freight."],
        [
            "This Agreement is made by and between:\n(1) Quillmere Limited, of 2 Mill Lane, Leeds (Lender); and\n"
            "(2) Brookfinch PLC (Borrower).",
            "WHEREAS the Borrower wants a loan.",
        ],
        ["BETWEEN:\nORVANE INC.\n12 Harbour Road, Leith\n- and -\nDUNMARROW LTD.", "1. The Buyer shall pay."],
        [
            "ORVANE CAPITAL INC.\nBy: /s/ Ana Pell\nName: Ana Pell\nTitle: President",
            "DUNMARROW LTD.\nBy: /s/ Ian Roe\nName: Ian Roe\nTitle: Director",
        ],
        ["Licence 2 $1,200.00", "Support 1 $300.00"],
    ],
)
def test_headings_lists_preambles_and_signature_blocks_keep_their_shape(expected):
    assert sentences("\n".join(expected)) == expected


@pytest.mark.parametrize("joint", ["; ", ", ", " "])
def test_a_sentence_of_a_thousand_words_is_cut_at_its_breaks_and_loses_nothing(joint):
    text = joint.join(["the Supplier shall deliver the goods named in the order"] * 100) + "."
    pieces = sentences(text)
    assert " ".join(pieces) == text
    assert all(300 <= len(piece) <= LONGEST_SENTENCE for piece in pieces)
    assert all(piece.endswith(joint.strip()) for piece in pieces[:-1])


PIECES = [
    "Inc.",
    "No.",
    "A.",
    "(a)",
    "1.",
    "The",
    "pay",
    "between",
    "and",
    "By:",
    ".",
    "?",
    "”",
    " ",
    "\n",
    "\t",
    "x" * 900,
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES + [" "] * 6), max_size=40).map("".join)))
def test_sentences_are_trimmed_ordered_and_hold_every_character(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] and text[start:end] == text[start:end].strip() for start, end in spans)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
