import json
import pickle

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.reading import Document, ReadError, pages_to_ocr, read


def restored(document, data):
    return Document.restore(document.text, document.sentences, json.loads(json.dumps(document.layout())), lambda: data)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn_at", [0, 90, 180])
def test_boxes_are_where_a_viewer_shows_the_words(make, rotation, drawn_at):
    page = make.page()
    page.show_pdf_page(page.rect, make.prose().parent, rotate=drawn_at)
    page.set_rotation(rotation)
    data = page.parent.tobytes()
    document = read(data, "a.pdf")
    assert document.text == make.clauses
    start = document.text.index("Harrow & Finchley")
    expected = list(page.search_for("Harrow & Finchley")[0] * page.rotation_matrix)
    for copy in (document, restored(document, data), pickle.loads(pickle.dumps(document))):
        assert copy == document
        assert copy.boxes(start, start + 17) == [pytest.approx(expected, abs=1)]


WORDS = st.sampled_from(["the", "Buyer", "shall", "pay", "$1,200", "Inc.", "(a)", "well-known", "Wimmera", "if", "it."])


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(WORDS, min_size=2, max_size=60), min_size=1, max_size=3))
def test_every_word_maps_back_to_its_place(make, pages):
    data = make.pdf(*[[(72, 150, 400, 700, " ".join(words))] for words in pages])
    document, pdf = read(data, "a.pdf"), pymupdf.open(stream=data)
    assert [page.start for page in document.pages[1:]] == [page.end for page in document.pages[:-1]]
    start = 0
    for word in document.text.split():
        (box,) = document.boxes(start, start + len(word))
        middle = pymupdf.Point(box[0] + box[2], box[1] + box[3]) / 2
        found = pdf[document.page_of(start) - 1].get_text("words")
        assert [each[4] for each in found if middle in pymupdf.Rect(each[:4])] == [word]
        start += len(word) + 1


def test_blank_and_nearly_blank_pages_keep_their_numbers_and_need_no_ocr(make):
    data = make.pdf([(72, 300, "The end.")], [], [(72, 300, "Annex")], [])
    document = read(data, "a.pdf")
    assert [document.text[page.start : page.end] for page in document.pages] == ["The end.\n", "", "Annex", ""]
    assert (document.page_of(9), document.page_of(len(document.text))) == (3, 3)
    assert (document.warnings, pages_to_ocr(data, "a.pdf")) == ([], 0)


def add_field(page, box, answer):
    field = pymupdf.Widget()
    field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, answer
    field.rect, field.field_value, field.text_fontsize = pymupdf.Rect(box), answer, 10
    return page.add_widget(field)


@pytest.mark.parametrize("has_appearance", [True, False])
def test_filled_fields_stand_after_their_labels(make, has_appearance):
    page = make.page((72, 100, "Supplier:"), (72, 130, "It begins on ________________, and lasts a year."))
    for field in (
        add_field(page, (130, 88, 300, 104), "Dunmarrow Ltd"),
        add_field(page, (138, 118, 230, 134), "1 May 2020"),
    ):
        if not has_appearance:
            page.parent.xref_set_key(field.xref, "AP", "null")
    document = read(page.parent.tobytes(), "a.pdf")
    assert document.text == "Supplier: Dunmarrow Ltd\nIt begins on 1 May 2020, and lasts a year."
    start = document.text.index("1 May")
    assert document.boxes(start, start + 10)[0][0] == pytest.approx(139, abs=3)


def test_a_signed_pdf_is_read_with_its_later_revision(make, tmp_path):
    make.prose().parent.save(path := tmp_path / "signed.pdf")
    with pymupdf.open(path) as pdf:
        field = add_field(page := pdf[0], (72, 400, 300, 420), "Digitally signed by Ana Pell")
        pdf.xref_set_key(field.xref, "FT", "/Sig")
        pdf.xref_set_key(field.xref, "V", "<</Type/Sig/Filter/Adobe.PPKLite/Contents<00>/ByteRange[0 1 2 3]>>")
        pdf.xref_set_key(pdf.pdf_catalog(), "AcroForm/SigFlags", "3")
        page.parent.saveIncr()
    assert read(path.read_bytes(), "signed.pdf").text == make.clauses + "\nDigitally signed by Ana Pell"


@pytest.mark.parametrize("mode", [0, 3], ids=["mock bold", "invisible"])
def test_text_drawn_twice_is_read_once(make, mode):
    page = make.prose()
    page.insert_textbox((72.4, 90.3, 520.4, 400), make.clauses, fontsize=11, lineheight=1.3, render_mode=mode)
    assert read(page.parent.tobytes(), "a.pdf").text == make.clauses


def test_ligatures_are_spelled_out(make):
    page = make.page()
    page.insert_htmlbox((72, 72, 500, 200), "The ﬁrst oﬃce is eﬀective.")
    document = read(page.parent.tobytes(), "a.pdf")
    assert document.text == "The first office is effective."


def test_an_owner_password_does_not_stop_reading(make):
    data = make.prose().parent.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", permissions=0)
    assert read(data, "a.pdf").text == make.clauses


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: data.rindex(b"startxref")] + b"startxref\n17\n%%EOF",
        lambda data: data.replace(b"00000 n", b"garbage"),
        lambda data: data[: data.rindex(b"\nxref")],
        lambda data: b"From the mail gateway\r\n" + data,
    ],
    ids=["wrong offset", "wrong entries", "no table", "shifted"],
)
def test_a_damaged_cross_reference_table_is_rebuilt(make, damage, capfd):
    document = read(damage(make.prose().parent.tobytes()), "a.pdf")
    assert (document.text, document.warnings, capfd.readouterr().out) == (make.clauses, [], "")


def test_a_page_whose_content_is_lost_is_reported(make):
    pdf = make.prose().parent
    page = make.page((72, 100, "Lost words."), pdf=pdf)
    pdf.xref_set_key(page.xref, "Contents", f"{pdf.get_new_xref()} 0 R")
    document = read(pdf.tobytes(), "a.pdf")
    assert [(w.code, w.message) for w in document.warnings] == [
        ("unreadable_page", "Page 2 could not be read: it is damaged.")
    ]


@pytest.mark.parametrize("clipped", [False, True])
def test_an_attached_pdf_is_read_as_the_last_pages(make, clipped):
    page = make.prose()
    annex = make.pdf([(72, 300, "The annex sets a fee of $900.")])
    if clipped:
        page.add_file_annot((20, 20), annex, "annex.pdf")
    else:
        page.parent.embfile_add("annex.pdf", annex)
    data = page.parent.tobytes()
    document = read(data, "a.pdf")
    assert (document.text, document.warnings) == (make.clauses + "\nThe annex sets a fee of $900.", [])
    start = document.text.index("$900")
    expected = pymupdf.open(stream=annex)[0].search_for("$900.")[0]
    assert document.page_of(start) == 2
    assert restored(document, data).boxes(start, start + 5) == [pytest.approx(list(expected), abs=1)]


@pytest.mark.parametrize("share", [0.1, 0.4, 0.6])
def test_a_truncated_pdf_is_refused(make, share):
    data = make.pdf(*[[(72, 90, 520, 400, make.clauses)]] * 5)
    with pytest.raises(ReadError, match="truncated"):
        read(data[: int(len(data) * share)], "a.pdf")


def test_a_password_and_the_page_limit_are_named(make, monkeypatch):
    locked = make.prose().parent.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    with pytest.raises(ReadError, match="password"):
        read(locked, "a.pdf")
    assert pages_to_ocr(locked, "a.pdf") == 0
    monkeypatch.setenv("LEXISCAN_MAX_PAGES", "2")
    with pytest.raises(ReadError, match="limit of 2 pages"):
        read(make.pdf([], [], []), "a.pdf")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=30))
def test_corruption_gives_a_document_or_a_read_error(make, place, noise):
    data = make.prose().parent.tobytes(expand=255, no_new_id=True)
    at = int(place * len(data))
    try:
        assert read(data[:at] + noise + data[at + len(noise) :], "a.pdf").text
    except ReadError as error:
        message = str(error)
        assert message.endswith(".")
