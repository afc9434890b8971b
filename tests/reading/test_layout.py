"""Reading order, paragraphs and page furniture, on digital PDFs."""

import pytest

from lexiscan.reading import read

FILLER = "The Supplier shall keep full records of the goods that it delivers under clause {} of this Agreement."


def test_wrapped_lines_join_and_blocks_part(make):
    page = [(72, 80, "1. PAYMENT"), (72, 90, 520, 300, make.clauses), (72, 220, "2. NOTICES")]
    assert read(make.pdf(page), "a.pdf").text == f"1. PAYMENT\n{make.clauses}\n2. NOTICES"


@pytest.mark.parametrize("drop", [0, 7], ids=["level", "staggered"])
def test_two_columns_are_read_one_after_the_other_whatever_the_drawing_order(make, drop):
    cut = make.clauses.index("other party")
    left, right = make.clauses[:cut].strip(), make.clauses[cut:]
    page = [(310, 100 + drop, 530, 400, right), (72, 100, 290, 400, left), (240, 80, "SUPPLY AGREEMENT")]
    assert read(make.pdf(page), "a.pdf").text == f"SUPPLY AGREEMENT\n{make.clauses}"


def test_signature_blocks_side_by_side_are_not_shuffled(make):
    rows = [("ORVANE INC.", "", "DUNMARROW LTD.", ""), ("By:", "/s/ Ana Pell", "By:", "/s/ Ian Roe")]
    rows += [("Name:", "Ana Pell", "Name:", "Ian Roe"), ("Title:", "President", "Title:", "Director")]
    page = [
        (x, 300 + 16 * y, cell) for y, row in enumerate(rows) for x, cell in zip((72, 130, 320, 380), row, strict=True)
    ]
    document = read(make.pdf(page), "a.pdf")
    assert [document.text[start:end] for start, end in document.sentences] == [
        "ORVANE INC.\nBy: /s/ Ana Pell\nName: Ana Pell\nTitle: President",
        "DUNMARROW LTD.\nBy: /s/ Ian Roe\nName: Ian Roe\nTitle: Director",
    ]


def test_a_table_is_read_by_rows_even_when_drawn_by_columns(make):
    page = [(72, 200, "Item\nAnnual licence\nSupport"), (260, 200, "Units\n2\n12"), (400, 200, "Fee\n$1,200\n$300")]
    assert read(make.pdf(page), "a.pdf").text == "Item Units Fee\nAnnual licence 2 $1,200\nSupport 12 $300"


def test_a_cell_that_wraps_is_read_to_its_end(make):
    page = [(72, 200, "Hosting of the platform in\ntwo data centres"), (300, 200, "12 months"), (450, 200, "$900")]
    assert read(make.pdf(page), "a.pdf").text == "Hosting of the platform in two data centres 12 months $900"


def test_labels_and_answers_stay_together(make):
    page = [(72, 200, "Name:\nTitle:\nDate:"), (260, 200, "Ana Pell\nPresident\n1 May 2020")]
    assert read(make.pdf(page), "a.pdf").text == "Name: Ana Pell\nTitle: President\nDate: 1 May 2020"


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 3", "Confidential | {}"])
@pytest.mark.parametrize("count", [2, 3])
def test_headers_and_footers_do_not_cut_a_sentence_that_crosses_a_page(make, footer, count):
    bodies = [
        [(72, 700, 520, 790, FILLER.format("one") + " This Agreement shall be governed by the laws of the State of")],
        [(72, 80, 520, 200, "New York and by no other law. " + FILLER.format("two"))],
        [(72, 80, 520, 200, "Notices shall be in writing.")],
    ]
    pages = [
        [(72, 40, "Supply Agreement 2021"), *body, (280, 815, footer.format(n))] for n, body in enumerate(bodies, 1)
    ]
    document = read(make.pdf(*pages[:count]), "a.pdf")
    crossing = "This Agreement shall be governed by the laws of the State of New York and by no other law."
    assert crossing in [document.text[start:end] for start, end in document.sentences]
    assert document.text.count("Supply Agreement 2021") == 1
    assert [document.page_of(document.text.index(word)) for word in ("governed", "York")] == [1, 2]


def test_a_footnote_and_a_single_header_are_kept_but_moved_out_of_the_sentence(make):
    opening = "The Supplier shall deliver the goods and the Buyer shall pay the"
    first = [(72, 600, "1. DELIVERY"), (72, 700, opening), (72, 780, "* Prices are before tax.")]
    second = [(72, 30, "Supply Agreement, second page"), (72, 90, "price within thirty days.")]
    assert read(make.pdf(first, second), "a.pdf").text == (
        f"1. DELIVERY\n* Prices are before tax.\n{opening} price within thirty days.\nSupply Agreement, second page"
    )


@pytest.mark.parametrize(
    "blocks",
    [
        ("BUYER:\nBy:\nName:", "SELLER:\nBy:\nName:"),
        ("For Orvane Inc.\n________\nAna Pell", "For Dunmarrow Ltd.\n________\nIan Roe"),
    ],
)
def test_unsigned_or_unlabelled_signature_blocks_are_not_shuffled(make, blocks):
    assert read(make.pdf([(72, 300, blocks[0]), (320, 300, blocks[1])]), "a.pdf").text == "\n".join(blocks)


def test_a_signature_block_beside_the_last_clause_or_above_another_keeps_its_place(make):
    block = "ORVANE INC.\nBy: Ana Pell\nTitle: President"
    assert (
        read(make.pdf([(72, 90, 290, 400, make.clauses), (330, 101, block)]), "a.pdf").text
        == f"{make.clauses}\n{block}"
    )
    stepped = [(330, 100, block), (72, 150, block.replace("ORVANE", "PELL"))]
    assert read(make.pdf(stepped), "a.pdf").text == f"{block}\n{block.replace('ORVANE', 'PELL')}"


def test_a_signature_stays_with_its_label_when_blocks_stand_one_above_the_other(make):
    page = [
        (72, 100, "ORVANE\nBy:\n \nPELL LTD\nBy:"),
        (150, 114.3, "/s/ Ana Pell\n \n \n/s/ Ian Roe"),
        (72, 300, "End."),
    ]
    assert read(make.pdf(page), "a.pdf").text == "ORVANE\nBy: /s/ Ana Pell\nPELL LTD\nBy: /s/ Ian Roe\nEnd."


def test_a_blank_left_in_a_preamble_does_not_make_it_a_table(make):
    lines = ["This Agreement is entered into as of the first day of October 2007 by and between Orvane"]
    lines += ["Capital Inc., an Oregon corporation, and", "(the Recipient, and", "together the Parties)."]
    page = [(72, 100, lines[0]), (72, 114, lines[1]), (410, 114, lines[2]), (72, 128, lines[3])]
    assert read(make.pdf(page), "a.pdf").text == " ".join(lines)


def test_body_text_that_recurs_is_not_taken_for_a_header(make):
    pages = [[(72, 80, f"Schedule {n}"), (72, 120, FILLER.format(n)), (72, 780, f"Total ${n}00")] for n in (1, 2, 3)]
    text = read(make.pdf(*pages), "a.pdf").text
    assert text == "\n".join(f"Schedule {n}\n{FILLER.format(n)}\nTotal ${n}00" for n in (1, 2, 3))


def test_copies_of_a_page_are_each_read_in_full(make):
    page = [(72, 60, "GUARANTEE"), (72, 90, 520, 300, make.clauses)]
    assert read(make.pdf(page, page, page), "a.pdf").text == "\n".join([f"GUARANTEE\n{make.clauses}"] * 3)


@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("termi-", "nation", "termination"),
        ("here-", "under", "hereunder"),
        ("non-", "disclosure", "non-disclosure"),
        ("third-", "party", "third-party"),
        ("Hewlett-", "Packard", "Hewlett-Packard"),
        ("Dela-", "ware", "Delaware"),
    ],
)
def test_a_word_broken_across_lines_is_mended_but_a_compound_keeps_its_hyphen(make, head, tail, word):
    opening = "The Supplier shall give the Buyer prompt notice in writing of any "
    document = read(make.pdf([(72, 100, f"{opening}{head}\n{tail} matter.")]), "a.pdf")
    assert document.text == f"{opening}{word} matter."
    assert len(document.boxes(len(opening), len(opening + word))) == 2


def test_a_watermark_and_a_stamp_up_the_margin_cut_no_sentence(make):
    import pymupdf

    page = make.prose()
    page.insert_text((150, 200), "DRAFT", fontsize=60, morph=(pymupdf.Point(150, 200), pymupdf.Matrix(40)))
    page.insert_text((30, 200), "Filed 2 May 2021", rotate=90)
    assert read(page.parent.tobytes(), "a.pdf").text == make.clauses + "\nFiled 2 May 2021"
