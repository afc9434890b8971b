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
    "。",
    "»",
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


@pytest.mark.parametrize(
    "expected",
    [
        [
            "Der Anspruch folgt gem. § 280 Abs. 1 S. 2 BGB aus dem Vertrag vom 3. Mai 2019 (vgl. BGH, Urt. v. 12. März "
            "2009 - VI ZR 1/08, Rn. 14; BT-Drucks. 16/123, S. 12).",
            "Die Miete beträgt 900 EUR inkl. Nebenkosten zzgl. Umsatzsteuer, z. B. Strom, i.V.m. Art. 5.",
            "Der Kläger ist nach dem Beschluss des VI. Zivilsenats die Brunn GmbH & Co. KG.",
        ],
        ["Das regelt § 4 Abs. 2.", "Der 2. Senat (BAG 7. Juli 2010) folgt Palandt, 78. Aufl. Anm. 3 bzw. Nr. 4."],
        [
            "Selon l'art. 5 al. 2 du C. civ. et Cass. Soc. 3 mai 2019, M. Dupont paie env. 900 € à Varel S.A.",
            "Le bail dit : « Il est résilié. »",
            "Élise Morin signe.",
        ],
        ["El Sr. García y Dña. Ana pagan a Lumo S.L. en la Avda. Diagonal, núm. 5, pág. 12.", "¿Quién firma?", "Él."],
        ["Conforme o art. 5º, inc. II, e as fls. 23 (Rel. Min. João Reis), a Tavo Ltda. paga.", "O prazo é anual."],
        ["Ai sensi del D.Lgs. 196/2003 e di Cass. Sez. Un. n. 123, l'Avv. Rossi e il dott. Neri pagano.", "Il resto."],
        ["Volgens art. 7:900 BW, blz. 12, betaalt dhr. Jansen aan mr. J. De Vries van Holm B.V.", "De huur stijgt."],
        ["Согласно ст. 5 ГК РФ, г. Москва, т.е. адрес сторон, указан верно.", "Договор действует один год."],
        ["The Addl. Judge heard Mohd. Aslam u/s. 138 and Cr. P.C. in Crl.A.No. 75, AIR 1933 Bom. 469.", "He won."],
        ["किराया रु. 500 है।", "डॉ. राम भुगतान करेंगे।"],
        ["임차인은 매월 임대료를 지급한다.", "계약 기간은 1년이다."],
        ["The Buyer must act.", "Sellers may then sue within the Term.", "5.2 Payment.", "Buyer pays."],
    ],
)
def test_abbreviations_ordinals_and_citations_of_any_language_end_no_sentence(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("joint", ["", "\n"])
def test_chinese_and_japanese_stops_need_no_space(joint):
    expected = ["甲方应支付租金。", "他说：“同意。”", "山田商事（以下「甲」という。）は支払う。", "期間は1年とする。"]
    assert sentences(joint.join(expected)) == expected


def test_a_line_that_breaks_off_in_a_citation_goes_on():
    text = "The same view was taken long ago by the full court in the case of Orvane Mills Ltd. v.\nDunmarrow."
    assert sentences(text) == [text]
