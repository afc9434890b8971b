"""Scans, read by the real Tesseract."""

import json
import time

import numpy as np
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from rapidfuzz.distance import Levenshtein

from lexiscan.reading import Document, ReadError, pages_to_ocr, read
from lexiscan.reading.ocr import engine as ocr_engine
from lexiscan.reading.ocr.engine import OcrWord, engine_name, parse_tsv
from lexiscan.reading.ocr.repair import repair_figures


def read_page(page):
    return read(page.parent.tobytes(), "scan.pdf")


def box_of(document, phrase):
    start = document.text.index(phrase)
    (box,) = document.boxes(start, start + len(phrase))
    return box


@pytest.mark.parametrize("engine", ["tesserocr", "pytesseract"])
def test_both_engines_read_a_scan_with_boxes_that_can_be_restored(make, monkeypatch, engine):
    if engine == "tesserocr":
        pytest.importorskip("tesserocr")
    monkeypatch.setenv("LEXISCAN_OCR_ENGINE", engine)
    document = read_page(make.scan())
    assert (engine_name(), document.text, document.warnings) == (engine, make.clauses, [])
    assert document.pages[0].ocr
    assert document.pages[0].confidence > 0.9
    layout = json.loads(json.dumps(document.layout()))
    restored = Document.restore(document.text, document.sentences, layout, lambda: pytest.fail("needs no original"))
    expected = list(make.prose().search_for("Harrow & Finchley")[0])
    assert box_of(document, "Harrow & Finchley") == pytest.approx(expected, abs=4)
    assert box_of(restored, "Harrow & Finchley") == box_of(document, "Harrow & Finchley")


@pytest.mark.parametrize(("in_image", "by_rotate"), [(90, 0), (180, 0), (270, 0), (0, 90), (0, 180)])
def test_a_turned_scan_is_read_and_its_boxes_turn_with_it(make, in_image, by_rotate):
    page = make.scan(make.picture().rotate(-in_image, expand=True))
    page.set_rotation(by_rotate)
    document = read_page(page)
    assert document.text == make.clauses
    original = make.prose()
    found = original.search_for("Finchley")[0]
    original.set_rotation(in_image + by_rotate)
    assert box_of(document, "Finchley") == pytest.approx(list(found * original.rotation_matrix), abs=4)


def test_a_skewed_shaded_dusty_scan_is_cleaned(make):
    assert Levenshtein.distance(read_page(make.scan(make.aged(make.picture()))).text, make.clauses) <= 2


def test_the_choice_is_made_page_by_page_and_progress_is_reported(make):
    pdf = make.page((72, 300, "Typed cover.")).parent
    make.scan(make.picture(make.page((72, 300, "Scanned annex."))), pdf)
    make.scan(make.aged(make.picture(make.page())), pdf)
    make.page((72, 300, "Typed end."), pdf=pdf)
    progress = []
    document = read(pdf.tobytes(), "a.pdf", ocr_threads=2, on_page=lambda *counts: progress.append(counts))
    assert (document.text, document.warnings) == ("Typed cover.\nScanned annex.\nTyped end.", [])
    assert [page.number for page in document.pages if page.ocr] == [2]
    assert progress == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert pages_to_ocr(pdf.tobytes(), "a.pdf") == 2


def test_an_error_from_the_progress_callback_stops_the_read(make):
    def pause(done, total):
        raise InterruptedError

    pdf = make.scan().parent
    make.scan(pdf=pdf)
    with pytest.raises(InterruptedError):
        read(pdf.tobytes(), "a.pdf", on_page=pause)


def test_a_stamp_does_not_hide_the_scan_under_it(make):
    page = make.scan()
    page.insert_text((72, 40), "Case 1:21-cv-00042 Document 7 Filed 05/02/21")
    document = read_page(page)
    assert document.text == f"Case 1:21-cv-00042 Document 7 Filed 05/02/21\n{make.clauses}"
    assert box_of(document, "Document") == pytest.approx(list(page.search_for("Document")[0]), abs=2)


@pytest.mark.parametrize("copies", [1, 6], ids=["sparse", "full"])
def test_an_invisible_ocr_layer_is_read_once(make, copies):
    text = " ".join([make.clauses] * copies)
    page = make.scan(make.picture(make.page((72, 90, 520, 700, text))))
    page.insert_textbox((72, 90, 520, 700), text, fontsize=11, lineheight=1.3, render_mode=3)
    document = read_page(page)
    assert document.text == text
    assert not document.pages[0].ocr


def test_a_clause_pasted_as_a_picture_is_read_in_its_place_but_a_logo_is_not(make):
    page = make.page((72, 80, "The parties agree as follows."), (72, 400, "Signed in Leeds."))
    logo = Image.new("L", (500, 500), 255)
    ImageDraw.Draw(logo).ellipse((0, 0, 500, 500), fill=60)
    page.insert_image((300, 500, 500, 700), stream=make.saved(logo))
    assert not read_page(page).pages[0].ocr
    page.insert_image((0, 120, 595, 264), stream=make.saved(make.picture().crop((0, 200, 1653, 600))))
    assert read_page(page).text == f"The parties agree as follows.\n{make.clauses}\nSigned in Leeds."


@pytest.mark.parametrize("is_legible", [True, False])
def test_a_picture_among_typed_pages_is_read_only_if_a_sample_of_it_is_legible(make, is_legible):
    pdf = make.prose().parent
    picture = make.picture(dpi=110)
    if not is_legible:
        picture = picture.resize((picture.width // 3, picture.height // 3)).resize(picture.size)
    page = make.page((72, 40, "Exhibit A"), pdf=pdf)
    page.insert_image((40, 60, 560, 760), stream=make.saved(picture))
    document = read(pdf.tobytes(), "a.pdf")
    assert document.text.endswith("State of Delaware." if is_legible else "Exhibit A")
    assert [warning.code for warning in document.warnings] == ([] if is_legible else ["unreadable_page"])


def test_the_slower_engine_is_told_of_once(monkeypatch, caplog):
    monkeypatch.setattr(ocr_engine, "_tesserocr", lambda: None)
    ocr_engine._tell_of_slower_engine.cache_clear()
    for _ in range(2):
        ocr_engine.recognise(np.full((40, 40), 255, np.uint8), ocr_engine.ONE_BLOCK)
    assert caplog.text.count(ocr_engine.SLOWER_ENGINE) == 1


@pytest.mark.parametrize("is_struck", [True, False], ids=["struck out", "underlined"])
def test_struck_out_words_of_a_scan_are_dropped_and_flagged(make, is_struck):
    page = make.prose()
    (box,) = page.search_for("Harrow & Finchley LLC and")
    y = box.y1 - (6.3 if is_struck else 2)
    page.draw_line((box.x0, y), (box.x1, y), width=0.6)
    document = read(make.saved(make.picture(page)), "a.png")
    assert document.text == make.clauses.replace("Harrow & Finchley LLC and " * is_struck, "")
    assert [warning.code for warning in document.warnings] == ["struck_out_on_scan"] * is_struck


def test_letters_drawn_as_shapes_are_read(make):
    drawing = pymupdf.open(stream=make.prose().get_svg_image(text_as_path=True).encode(), filetype="svg")
    assert read(drawing.convert_to_pdf(), "a.pdf").text == make.clauses


@pytest.mark.parametrize(
    "wrong",
    [
        lambda code: 97 + (code * 7 + 3) % 26,
        lambda code: code - 29,
        lambda code: 0xE000 + code,
        lambda code: 0x4E00 + code,
    ],
    ids=["other letters", "shifted", "private use", "ideographs"],
)
def test_a_garbled_font_map_goes_to_ocr(make, wrong):
    page = make.prose()
    pdf = page.parent
    pairs = "".join(f"<{code:02x}> <{wrong(code):04x}>\n" for code in range(33, 127))
    pdf.update_object(table := pdf.get_new_xref(), "<<>>")
    pdf.update_stream(
        table, f"1 begincodespacerange <00> <ff> endcodespacerange 94 beginbfchar {pairs} endbfchar".encode()
    )
    pdf.xref_set_key(page.get_fonts()[0][0], "ToUnicode", f"{table} 0 R")
    assert "Supplier" not in pymupdf.open(stream=pdf.tobytes())[0].get_text()
    assert read_page(page).text == make.clauses


@pytest.mark.parametrize(
    "text",
    [
        "Niniejsza umowa zostaje zawarta między stronami, które wyrażają zgodę na wszystkie warunki sprzedaży.",
        "Настоящий договор заключен между сторонами, которые согласны со всеми условиями поставки товара.",
    ],
)
def test_another_language_is_not_taken_for_garble(make, text, monkeypatch):
    monkeypatch.setattr("lexiscan.reading.formats.pdf_scans.plan_ocr", None)
    page = make.page()
    page.insert_htmlbox((72, 72, 500, 200), text)
    assert read_page(page).text == text


def test_columns_and_signature_blocks_are_ordered_in_a_scan(make):
    cut = make.clauses.index("other party")
    blocks = ["ORVANE LIMITED\nName: Ana Pell\nTitle: President", "DUNMARROW LIMITED\nName: Tom Roe\nTitle: Director"]
    columns = make.page((72, 100, 290, 400, make.clauses[:cut]), (310, 107, 530, 400, make.clauses[cut:]))
    pdf = make.scan(make.picture(columns)).parent
    make.scan(make.picture(make.page((72, 300, blocks[0]), (330, 300, blocks[1]))), pdf)
    assert read(pdf.tobytes(), "a.pdf").text == "\n".join([make.clauses, *blocks])


def test_a_ruled_table_is_read_by_rows(make):
    rows = [("Item", "Units", "Fee"), ("Annual licence", "20", "$1,200"), ("Support", "12", "$300")]
    page = make.page(*[(80 + 150 * x, 216 + 24 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)])
    for y in range(3):
        for x in range(3):
            page.draw_rect((72 + 150 * x, 200 + 24 * y, 222 + 150 * x, 224 + 24 * y))
    assert read_page(make.scan(make.picture(page))).text == "\n".join(" ".join(row) for row in rows)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_scan_whose_picture_is_damaged_is_reported(make, kept):
    pdf = make.prose().parent
    xref = make.scan(pdf=pdf).get_images()[0][0]
    jpeg = pdf.xref_stream_raw(xref)
    pdf.update_stream(xref, jpeg[: int(len(jpeg) * kept)] or b"junk", compress=False)
    pdf.xref_set_key(xref, "Filter", "/DCTDecode")
    (warning,) = read(pdf.tobytes(), "a.pdf").warnings
    assert (warning.code, "damaged" in warning.message) == ("unreadable_page", True)


def test_a_file_that_takes_too_long_is_stopped(make, monkeypatch):
    monkeypatch.setenv("LEXISCAN_MAX_FILE_SECONDS", "1")
    with pytest.raises(ReadError, match="limit of 1 seconds"):
        read(make.pdf([], []), "a.pdf", on_page=lambda done, total: time.sleep(1.1))


@pytest.mark.parametrize("kind", ["static", "black", "scribble"])
def test_a_page_with_marks_but_no_words_is_not_passed_on_as_blank(make, kind):
    image = (
        Image.effect_noise((850, 1100), 90)
        if kind == "static"
        else Image.new("L", (850, 1100), 255 * (kind != "black"))
    )
    if kind == "scribble":
        ImageDraw.Draw(image).line([(200 + 20 * step, 400 + step * 37 % 90) for step in range(20)], fill=0, width=3)
    pdf = make.prose().parent
    make.scan(image, pdf, dpi=100)
    (warning,) = read(pdf.tobytes(), "a.pdf").warnings
    assert warning.message.startswith("Page 2 ")


def test_white_headings_on_a_dark_band_are_read(make):
    page = make.page((80, 240, "Licence"), (300, 240, "$1,200"))
    page.draw_rect((72, 200, 500, 222), fill=(0.1, 0.1, 0.3))
    for x, heading in ((80, "Service"), (300, "Annual fee")):
        page.insert_text((x, 215), heading, color=(1, 1, 1))
    assert read_page(make.scan(make.picture(page))).text == "Service Annual fee\nLicence $1,200"


def test_an_illegible_page_is_flagged(make):
    pdf = make.prose().parent
    make.scan(make.picture(dpi=36).resize((1653, 2339), Image.Resampling.BICUBIC), pdf)
    (warning,) = read(pdf.tobytes(), "a.pdf").warnings
    assert warning.code in ("low_ocr_confidence", "unreadable_page")
    assert warning.message.startswith("Page 2 ")


@pytest.mark.parametrize("engine", ["auto", "pytesseract"])
def test_missing_language_data_is_named_for_each_scanned_page(make, monkeypatch, engine):
    monkeypatch.setenv("LEXISCAN_OCR_ENGINE", engine)
    monkeypatch.setenv("LEXISCAN_OCR_LANGUAGES", "absent")
    pdf = make.prose().parent
    make.scan(pdf=pdf)
    (warning,) = read(pdf.tobytes(), "a.pdf").warnings
    assert (warning.code, "not installed" in warning.message) == ("unreadable_page", True)
    with pytest.raises(ReadError, match="not installed"):
        read_page(make.scan())


def test_a_fax_of_several_pages(make):
    pages = [make.picture(make.page((72, 300, text))) for text in ("The first page is here.", "And the second page.")]
    first, second = (
        page.resize((page.width, page.height // 2)).point(lambda v: 255 * (v > 170), "1") for page in pages
    )
    data = make.saved(first, "TIFF", save_all=True, append_images=[second], compression="group4", dpi=(200, 100))
    document = read(data, "fax.tif")
    assert [document.text[page.start : page.end] for page in document.pages] == [
        "The first page is here.\n",
        "And the second page.",
    ]
    assert box_of(document, "second")[3] == pytest.approx(302, abs=4)
    assert pages_to_ocr(data, "fax.tif") == 2
    with pytest.raises(ReadError, match="cut short"):
        read(data[: len(data) * 2 // 3], "fax.tif")


def test_a_photo_with_an_orientation_tag_and_a_png_on_a_clear_ground(make):
    tags = Image.Exif()
    tags[0x0112] = 6
    photo = read(make.saved(make.picture().rotate(90, expand=True), "JPEG", exif=tags), "photo.jpg")
    clear = Image.new("RGBA", make.picture().size)
    clear.putalpha(make.picture().point(lambda level: 255 - level))
    png = read(make.saved(clear), "page.png")
    assert photo.text == png.text == make.clauses
    assert box_of(photo, "Finchley") == pytest.approx(box_of(png, "Finchley"), abs=2)


def test_pictures_past_the_limit_or_cut_short_are_refused(make, monkeypatch):
    data = make.saved(make.picture(), "JPEG")
    with pytest.raises(ReadError, match="cut short"):
        read(data[: len(data) // 2], "page.jpg")
    monkeypatch.setenv("LEXISCAN_MAX_MEGAPIXELS", "1")
    for oversized in (data, make.scan().parent.tobytes()):
        with pytest.raises(ReadError, match="limit of 1 megapixels"):
            read(oversized, "page")


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("dated March l5, 2O2l and", "dated March 15, 2021 and"),
        ("the lst day of May, 2Ol9", "the 1st day of May, 2019"),
        ("on O1/l2/2O20 or 2O21-O3-l4.", "on 01/12/2020 or 2021-03-14."),
        ("pay $l,5OO.OO, Rs. 75,OOO or 1O,OOO units", "pay $1,500.00, Rs. 75,000 or 10,000 units"),
        ("May I pay Section l(o) or Fund II in USD only, for $5 Off I-O-U?", None),
    ],
)
def test_letters_become_digits_only_inside_dates_and_amounts(seen, meant):
    assert repair_figures(seen) == (meant or seen)


@settings(derandomize=True, deadline=None)
@given(st.text("lIO01$,./ May", max_size=40))
def test_repair_keeps_every_offset(text):
    assert all(a == b or a + b in ("l1", "I1", "O0") for a, b in zip(text, repair_figures(text), strict=True))


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1))
def test_the_tsv_parser_keeps_any_word_and_skips_other_records(word):
    tsv = f"level\tpage_num\n4\t1\t1\t1\t1\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t10\t20\t30\t5\t50.0\t{word}\r\n"
    assert parse_tsv(tsv) == [[OcrWord(word, 0.5, 10, 20, 40, 25)]]
