"""What a file shows but the contract does not say: struck-out text, marks, line numbers, options and certificates."""

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.reading import Document, read
from lexiscan.reading.omissions.cutting import cut
from tests.reading.word_files import docx, paragraph, run

DRAFT = "The fee is $91,000 $48,000 under the law of Oregon Texas."
LIVE = "The fee is $48,000 under the law of Oregon."


def text_of(page):
    return read(page.parent.tobytes(), "a.pdf").text


def rule(page, box, height, **style):
    y = 100 - height
    page.draw_line((box.x0, y), (box.x1, y), **style)


STRIKES = {
    "stroke": lambda page, box: rule(page, box, 3.2, width=0.6),
    "thick, red and round": lambda page, box: rule(page, box, 3, width=1.2, color=(1, 0, 0), lineCap=1),
    "bar": lambda page, box: page.draw_rect((box.x0, 96.5, box.x1, 97.2), color=None, fill=(0, 0, 0)),
    "double": lambda page, box: [rule(page, box, height, width=0.4) for height in (2.3, 4)],
    "by hand": lambda page, box: page.draw_line((box.x0 - 2, 97.4), (box.x1 + 0.5, 96.4), width=0.5),
    "annotation": lambda page, box: page.add_strikeout_annot(box),
}


@pytest.mark.parametrize("strike", STRIKES)
@pytest.mark.parametrize("turn", [0, 90])
def test_struck_out_words_of_a_pdf_are_dropped_and_the_others_keep_their_boxes(make, strike, turn):
    page = make.page((72, 100, DRAFT))
    for words in ("$91,000", "Texas"):
        STRIKES[strike](page, page.search_for(words)[0])
    if turn:
        page.parent.bake()
        (turned := make.page()).show_pdf_page(turned.rect, page.parent, rotate=turn)
        page = turned
    document = read(page.parent.tobytes(), "a.pdf")
    assert document.text == LIVE
    assert document.boxes(11, 18) == [pytest.approx(list(page.search_for("$48,000")[0]), abs=1)]


NO_STRIKES = {
    "underline": lambda page, box: rule(page, box, -1.2),
    "line above": lambda page, box: rule(page, box, 9.5),
    "rule across the page": lambda page, box: rule(page, pymupdf.Rect(30, 0, 560, 0), 3),
    "highlight": lambda page, box: page.add_highlight_annot(box),
    "frame": lambda page, box: page.draw_rect(box),
    "white line": lambda page, box: rule(page, box, 3, color=(1, 1, 1), overlay=False),
}


@pytest.mark.parametrize("mark", NO_STRIKES)
def test_other_lines_strike_nothing_out(make, mark):
    page = make.page((72, 100, DRAFT))
    NO_STRIKES[mark](page, page.search_for("$91,000")[0])
    assert text_of(page) == DRAFT


def test_a_value_typed_across_its_blank_is_not_struck_out(make):
    page = make.page((72, 100, "Tenant:"), (130, 103, "Ana Pell"))
    page.draw_line((120, 100), (260, 100))
    assert text_of(page) == "Tenant: Ana Pell"


def test_a_paragraph_goes_on_over_lines_that_are_struck_out_whole(make):
    page = make.page()
    old = "the Buyer shall pay the whole price before any of the goods leave the works, and " * 3
    html = f"The Supplier shall deliver the goods to the place that is named in the order if <s>{old}</s> Orvane pays."
    page.insert_htmlbox((72, 72, 400, 300), html)
    assert text_of(page) == html.replace(f"<s>{old}</s> ", "")


@pytest.mark.parametrize("shade", [None, (0, 0, 0.5)])
def test_white_text_is_read_only_where_it_shows(make, shade):
    page = make.page((72, 100, "Signed."))
    page.draw_rect((60, 180, 300, 210), color=None, fill=shade)
    page.insert_text((72, 200), "Fee: $9", color=(1, 1, 1))
    assert text_of(page) == ("Signed.\nFee: $9" if shade else "Signed.")


@pytest.mark.parametrize(
    "looks",
    [
        "<w:strike/>",
        '<w:dstrike w:val="true"/>',
        "<w:vanish/>",
        '<w:rStyle w:val="Deleted"/>',
        '<w:rStyle w:val="Note"/>',
        '<w:color w:val="FFFFFF"/>',
    ],
)
def test_word_runs_that_are_struck_out_or_hidden_are_dropped(looks):
    styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Deleted"><w:basedOn w:val="Gone"/></w:style>'
    styles += '<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>'
    body = paragraph(run("The fee is ") + run("$91,000 ", looks) + run("$48,000.", '<w:strike w:val="0"/><w:u/>'))
    body += paragraph(run("Drafting note. ") + run("Shown.", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Note"/>')
    assert read(docx(body, styles=styles), "a.docx").text == "The fee is $48,000.\nShown."


@pytest.mark.parametrize(
    ("css", "old"),
    [
        ("", "<s>$9</s>"),
        ("", "<strike><b>$9</b></strike>"),
        ("", "<span style='TEXT-DECORATION: underline line-through'>$9</span>"),
        ("", "<span style='visibility:hidden'>$9</span>"),
        ("", "<span style='font-size:0pt'>$9</span>"),
        ("", "<font color=white>$9</font>"),
        ("<!-- span.old, .x {mso-style-name:a; text-decoration:line-through} -->", "<span class='b old'>$9</span>"),
        ("@media screen { p > #a { display: none } } @media print { b { display: none } }", "<i id=a>$9</i>"),
        ("p .new { display: inline } .new, .old { display: none } b::after { display: none }", "<i class=old>$9</i>"),
    ],
)
def test_html_that_is_struck_out_or_hidden_is_dropped(css, old):
    page = f"<html><style>{css}</style><p>The fee is {old} <b class=new>$5</b>."
    assert read(page.encode(), "a.html").text == "The fee is $5."


RAISED = [
    ("pay $950", "1", " at once", "pay $950 at once"),
    ("by 14 March 2024", "12", ".", "by 14 March 2024."),
    ("in Oregon,", "(3)", " or", "in Oregon, or"),
    ("pay $950", "1,2", " at once", "pay $950 at once"),
    ("pay $950", "*", " at once", "pay $950 at once"),
    ("by the 14", "th", " day", "by the 14th day"),
    ("for 90 m", "2", " of land", "for 90 m² of land"),
]


@pytest.mark.parametrize(("before", "mark", "after", "expected"), RAISED)
def test_a_footnote_mark_joins_nothing(make, before, mark, after, expected):
    html = f"{before}<sup>{mark}</sup>{after}"
    pieces = "".join(run(letter, '<w:vertAlign w:val="superscript"/>') for letter in mark)
    word = docx(paragraph(run(before) + pieces + run(after)))
    (page := make.page()).insert_htmlbox((72, 72, 400, 300), html)
    assert [read(html.encode(), "a.html").text, read(word, "a.docx").text, text_of(page)] == [expected] * 3


def test_a_mark_that_is_drawn_last_or_typed_is_dropped_too(make):
    x = 72 + pymupdf.get_text_length("pay $950", fontsize=11)
    page = make.page((72, 100, "pay $950"), (x + 4, 100, ", at once"))
    page.insert_text((x, 96), "1", fontsize=7)
    assert text_of(page) == "pay $950, at once"
    assert read("pay $950¹ for 9 m² or 10⁶".encode(), "a.txt").text == "pay $950 for 9 m² or 10⁶"


WRAPPED = [
    "This Settlement Agreement, which ends the dispute below, is made on March",
    "14, 2024 between the claimant in the action, which is known as Quillmere",
    "Analytics, Inc., and the respondent, who shall pay it the whole sum of $2",
    "million within thirty days after the court approves this Agreement and no",
    "later. It is governed by the laws that are in force in the State of New",
    "Mexico.",
]


@pytest.mark.parametrize(
    ("x", "step", "first", "pitch"),
    [(40, 1, 1, 14.3), (40, 1, 98, 14.3), (40, 1, 1, 23), (40, 5, 1, 14.3), (540, 5, 1, 14.3), (62, 1, 1, 14.3)],
    ids=["every line", "running on", "pleading paper", "every fifth", "on the right", "close"],
)
def test_line_numbers_in_the_margin_are_dropped(make, x, step, first, pitch):
    count = 28 if pitch > 15 else 18
    numbers = [(x, 100 + pitch * line, str(first + line)) for line in range(count) if (first + line) % step == 0]
    lines = [(80, 100 + 14.3 * index, line) for index, line in enumerate(WRAPPED * 3)]
    assert read(make.pdf(numbers + lines), "a.pdf").text.split() == " ".join(WRAPPED * 3).split()


def test_line_numbers_of_plain_text_are_dropped():
    typed = "\n".join(f"{number:2}  {line}" for number, line in enumerate(WRAPPED, 7))
    assert read(typed.encode(), "a.txt").text == " ".join(WRAPPED)


@pytest.mark.parametrize("lines", [["Cartons"], ["The Buyer shall pay for each of the goods named in", "the order."]])
def test_the_numbers_of_items_and_clauses_stay(make, lines):
    page = [item for n in range(1, 19) for item in ((50, 60 + 36 * n, str(n)), (80, 60 + 36 * n, "\n".join(lines)))]
    assert read(make.pdf(page), "a.pdf").text.splitlines() == [f"{n} {' '.join(lines)}" for n in range(1, 19)]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("Term:\n☐ One year.\n☒ Two years.\n☐ Three years.", "Term:\n☒ Two years."),
        ("(a) [ ] One year.\n(b) [x] Two years.", "(b) [x] Two years."),
        ("Term: □ one year ☑ two years □ three years. Rent is due.", "Term: ☑ two years. Rent is due."),
        ("Law: Ohio ☐ Utah ☒ Iowa ☐", "Law: Utah ☒"),
        ("Ohio ☐\nUtah ☒", "Utah ☒"),
        ("Term: (X) one year ( ) two years", "Term: (X) one year"),
        ("☒ Rent is due.\nOne.\nTwo.\n☐ It renews itself.\nEnd.", "☒ Rent is due.\nOne.\nTwo.\nEnd."),
        ("☐ Keep records.\n☐ Pay on time.", None),
        ("Dated [ ] 2024.\n[X] Agreed.", None),
        ("Parking ☐ ☒\nStorage ☒ ☐", None),
    ],
)
def test_options_that_are_not_ticked_are_dropped(form, expected):
    document = read(docx("".join(map(paragraph, form.split("\n")))), "a.docx")
    assert (document.text, document.warnings) == (expected or form, [])


def test_a_choice_with_no_tick_is_flagged():
    document = read("Tick one:\n☐ One year.\n☐ Two years.".encode(), "a.txt")
    assert [warning.code for warning in document.warnings] == ["no_option_ticked"]


def test_the_tick_boxes_of_web_and_word_forms_are_read():
    page = "<p><input type=radio> One year<p><input type=radio checked> Two years <select><option>a<option selected>b"
    assert read(page.encode(), "a.html").text == "☒ Two years b"
    box = '<w:r><w:sym w:font="Wingdings 2" w:char="F0{}"/></w:r>'
    body = paragraph(box.format("A3") + run(" One")) + paragraph(
        run("þ", '<w:rFonts w:ascii="Wingdings"/>') + run(" Two")
    )
    assert read(docx(body), "a.docx").text == "☑ Two"


@pytest.mark.parametrize("tick", ["field", "drawn", "typed"])
def test_the_tick_boxes_of_a_pdf_are_read(make, tick):
    page = make.page((90, 100, "The term is one year."), (90, 120, "The term is two years."))
    for top in (91, 111):
        if tick == "field":
            field = pymupdf.Widget()
            field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_CHECKBOX, str(top)
            field.rect, field.field_value = pymupdf.Rect(72, top, 83, top + 11), top > 100
            page.add_widget(field)
        else:
            page.draw_rect((72, top, 82, top + 10))
    if tick == "drawn":
        page.draw_polyline([(73, 116), (76, 120), (82, 111)])
    elif tick == "typed":
        page.insert_text((73.5, 120), "X")
    assert text_of(page) == "☒ The term is two years."


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("on March 14, 20 24 by", "on March 14, 2024 by"),
        ("this 3rd day of May, 20__24__.", "this 3rd day of May, 2024."),
        ("on 14 March 202_4", "on 14 March 2024"),
        ("from March 20 24 months on", None),
        ("on May 20 2024", None),
        ("for rooms 20 24 and 26", None),
    ],
)
def test_a_year_typed_after_a_printed_20_is_one_year(typed, expected):
    assert read(typed.encode(), "a.txt").text == (expected or typed)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            "between ___Ana Roe_____ and __B. Poe__, for $__850__ a month",
            "between Ana Roe and B. Poe, for $850 a month",
        ),
        ("this ____ day of ________, 20____", None),
        ("on ________20___", None),
        ("Tenant: ________Date: ________", None),
        ("the file named lease__Final__2", None),
    ],
)
def test_only_a_blank_that_was_filled_in_loses_its_line(typed, expected):
    assert read(typed.encode(), "a.txt").text == (expected or typed)


CERTIFICATES = {
    "2024-03-14": [
        "Certificate Of Completion\nEnvelope Id: 7A11\nSigner Events\nSent: 3/13/2024 8:00:02 AM",
        "Viewed: 3/14/2024 9:02:11 AM\nSigned: 3/14/2024 9:05:40 AM\nAccepted: 7/29/2021 4:12:00 PM",
        "ELECTRONIC RECORD AND SIGNATURE DISCLOSURE\nYou shall pay $0.25 a page.",
        "To ask for paper copies, write to Ferrowgate LLC.",
    ],
    "2023-05-02": [
        "Lease\nFinal Audit Report 2023-05-09\nTransaction ID: CB\nEmail viewed by Ana Pell\n"
        "2023-05-01 - 9:00:01 AM GMT\nAgreement completed.\n2023-05-02 - 1:10:00 PM GMT"
    ],
    "2022-11-30": [
        "Signature Certificate\nReference number: X\nViewed: 30 Nov 2022 10:01:07 UTC\nIP address: 192.0.2.1"
    ],
    None: ["Audit trail\nDocument ID 9f\n03 / 04 / 2024 Sent for signature to Ana Pell\n10:00:00 UTC IP: 192.0.2.1"],
}


@pytest.mark.parametrize("day", CERTIFICATES)
def test_an_e_signing_certificate_gives_only_its_day(make, day):
    annex = "The annex shall apply."
    pages = [[(72, 90, 520, 400, make.clauses)], *([(72, 200, page)] for page in CERTIFICATES[day]), [(72, 300, annex)]]
    document = read(make.pdf(*pages), "a.pdf")
    assert (document.text, document.signed_on) == (f"{make.clauses}\n{annex}", day)
    assert document.page_of(len(document.text) - 1) == len(pages)
    assert Document.restore(document.text, document.sentences, document.layout(), bytes) == document


def test_a_builders_certificate_of_completion_stays(make):
    works = "Certificate of Completion\nThe works were viewed on 14 March 2024 10:00 by the engineer."
    assert read(make.pdf([(72, 200, "Deed.")], [(72, 200, works)]), "a.pdf").text == f"Deed.\n{works}"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 420), st.integers(0, 60)), max_size=4))
def test_cutting_keeps_every_other_character_on_its_line(make, cuts):
    whole = read(make.pdf([(72, 90, 520, 400, make.clauses)], [(72, 200, "Rent"), (300, 200, "$900")]), "a.pdf")
    spans = [(start, start + length) for start, length in cuts]
    document = cut(whole, spans)
    left = "".join(letter for at, letter in enumerate(whole.text) if not any(a <= at < b for a, b in spans))
    lines = [document.text[a:b] for each in document.page_maps for a, b in zip(each.starts, each.ends, strict=True)]
    assert "".join(document.text.split()) == "".join(left.split()) == "".join("".join(lines).split())
    assert document.pages[-1].end == len(document.text)
