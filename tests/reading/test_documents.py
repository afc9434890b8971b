"""Word, HTML and plain text, and what LibreOffice converts."""

import subprocess
import threading
import zipfile
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.reading import ReadError, pages_to_ocr, read
from lexiscan.reading.formats.office import find_libreoffice
from tests.reading.word_files import docx, item, paragraph, run, table

needs_libreoffice = pytest.mark.skipif(not find_libreoffice(), reason="LibreOffice is not installed")


LEVELS = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)")]
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate(LEVELS)
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
CHANGED = paragraph(
    run("The fee is ")
    + '<w:del w:id="1" w:author="A"><w:r><w:delText>$900</w:delText></w:r></w:del>'
    + f'<w:ins w:id="2" w:author="A">{run("€500")}</w:ins>'
    + run(" a month.")
)


def test_word_numbers_are_worked_out_from_lists_and_styles():
    styles = '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    styles += '<w:style w:styleId="Mine"><w:basedOn w:val="Clause"/></w:style>'
    body = "".join(item("Text", level) for level in (0, 1, 2, 2, 3, 3, 1, 2))
    body += paragraph("Text", '<w:pStyle w:val="Mine"/>') + item("Text", 1) + item("Text", 0, 2) + item("Text", 0, 2)
    text = read(docx(body, numbering=NUMBERING, styles=styles), "a.docx").text
    assert text.split()[::2] == ["1.", "1.1", "(a)", "(b)", "(i)", "(ii)", "1.2", "(a)", "2.", "2.1", "1.", "2."]


def test_tracked_changes_are_read_as_accepted():
    struck = item("<w:del><w:r><w:delText>Gone</w:delText></w:r></w:del>", 0).replace(
        "</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>"
    )
    moved = paragraph(f"<w:moveFrom>{run('Here. ')}</w:moveFrom>{run('Stays.')}<w:moveTo>{run(' Here.')}</w:moveTo>")
    rows = table(["Old", "row"], ["New", "row"]).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>", 1)
    document = read(docx(CHANGED + struck + item("Term", 0) + moved + rows, numbering=NUMBERING), "a.docx")
    assert document.text == "The fee is €500 a month.\n1. Term\nStays. Here.\nNew row"
    assert (document.boxes(0, 3), document.page_of(30), len(document.pages)) == ([], 1, 1)


def test_word_tables_controls_notes_and_margins():
    control = paragraph(run("Buyer: ") + f"<w:sdt><w:sdtContent>{run('Orvane')}</w:sdtContent></w:sdt>")
    cited = paragraph(run("Fees") + '<w:r><w:footnoteReference w:id="2"/><w:instrText>PAGE</w:instrText></w:r>')
    signatures = table(["ORVANE INC.", "DUNMARROW LTD."], ["By: Ana Pell|Title: CEO", "By: Ian Roe|Title: CFO"])
    data = docx(
        control + cited + table(["Name", "Title", "Date"], ["Ana", "CEO", "1 May"]) + signatures,
        footnotes=f'<w:footnote w:id="2">{paragraph("Before tax.")}</w:footnote>',
        header=paragraph("Contract 77"),
        footer=paragraph("Page 1"),
    )
    assert read(data, "misnamed.doc").text == (
        "Contract 77\nBuyer: Orvane\nFees\nName Title Date\nAna CEO 1 May\n"
        "ORVANE INC.\nBy: Ana Pell\nTitle: CEO\nDUNMARROW LTD.\nBy: Ian Roe\nTitle: CFO\nBefore tax."
    )


def test_a_scan_pasted_into_word_is_read_in_its_place(make):
    picture = paragraph('<w:r><w:drawing><extent cx="7000000" cy="9000000"/><blip r:embed="image"/></w:drawing></w:r>')
    scan = make.saved(make.picture())
    assert read(docx(picture, scan), "a.docx").text == make.clauses
    mixed = read(docx(CHANGED + picture + paragraph("End."), scan), "a.docx")
    assert (mixed.text, mixed.warnings) == (f"The fee is €500 a month.\n{make.clauses}\nEnd.", [])
    assert mixed.pages[0].ocr
    drawing = read(docx(CHANGED + picture, b"\1\0\0\0 a metafile"), "a.docx")
    assert [warning.code for warning in drawing.warnings] == ["pictures_not_read"]


def test_a_word_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("LEXISCAN_MAX_TEXT_MB", "1")
    with pytest.raises(ReadError, match="limit of 1 MB"):
        read(docx(CHANGED * 9000), "a.docx")


@needs_libreoffice
@pytest.mark.parametrize("suffix", ["doc", "rtf", "odt"])
def test_libreoffice_formats_keep_numbers_tables_and_accepted_changes(tmp_path, suffix):
    body = item("Fees", 0) + item("Rent", 1) + CHANGED + table(["Licence", "$300"]) + paragraph("End.")
    (tmp_path / "a.docx").write_bytes(docx(body, numbering=NUMBERING))
    profile = f"-env:UserInstallation={(tmp_path.parent / 'profile').as_uri()}"
    subprocess.run(
        [find_libreoffice(), profile, "--headless", "--convert-to", suffix, "a.docx"], cwd=tmp_path, check=True
    )
    data = (tmp_path / f"a.{suffix}").read_bytes()
    assert read(data, f"--a; b.{suffix}").text == "1. Fees\n1.1 Rent\nThe fee is €500 a month.\nLicence $300\nEnd."
    with pytest.raises(ReadError, match="cut short"):
        read(data[: len(data) * 3 // 4], f"a.{suffix}")


@needs_libreoffice
def test_a_document_cannot_make_libreoffice_fetch_what_it_links_to(tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)

    (tmp_path / "private.txt").write_text("Private words.")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        content = (
            "<office:document-content "
            + " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text"))
            + ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:xlink="http://www.w3.org/1999/xlink">'
            f'<office:body><office:text><text:p>Linked.<draw:frame><draw:image xlink:href="{address}/logo.png"/>'
            "</draw:frame></text:p>"
            + "".join(
                f'<text:section text:name="{name}"><text:section-source xlink:href="{link}"/><text:p/></text:section>'
                for name, link in (("a", f"{address}/part.odt"), ("b", (tmp_path / "private.txt").as_uri()))
            )
            + "</office:text></office:body></office:document-content>"
        )
        with zipfile.ZipFile(tmp_path / "a.odt", "w") as package:
            package.writestr("mimetype", kind := "application/vnd.oasis.opendocument.text")
            package.writestr("content.xml", content)
            package.writestr(
                "META-INF/manifest.xml",
                '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
                f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>'
                '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
                "</manifest:manifest>",
            )
        rtf = rb'{\rtf1 Linked.{\field{\*\fldinst INCLUDEPICTURE "%s/logo.png" \\d}{\fldrslt}}}' % address.encode()
        texts = [read((tmp_path / "a.odt").read_bytes(), "a.odt").text, read(rtf, "a.rtf").text]
        server.shutdown()
    assert (texts, asked) == (["Linked.", "Linked."], [])


def test_without_libreoffice_the_message_says_what_to_do(monkeypatch):
    monkeypatch.setenv("LEXISCAN_LIBREOFFICE", "no-such-program")
    with pytest.raises(ReadError, match="needs LibreOffice"):
        read(rb"{\rtf1 Text.}", "a.rtf")


def test_html_is_read_as_a_browser_shows_it():
    page = """<html><head><title>Tab</title><style>p {}</style></head><body><h1>Lease</h1><script>x()</script>
    <p>The <b>Ten</b>ant&nbsp;pays
       <del>$9</del><ins>&euro;5</ins> a day to the Landlord named in<p align=center>2<hr><p>the schedule.
    <div style="display: none">Hidden</div><ol type="a" start="2"><li><p>Rent<li>Rates</ol>
    <table><tr><td>Deposit<td>$300<tr><td>Keys<td>2</table>One<br>Two"""
    assert read(page.encode(), "a.html").text == (
        "Lease\nThe Tenant pays €5 a day to the Landlord named in the schedule.\n"
        "b. Rent\nc. Rates\nDeposit $300\nKeys 2\nOne\nTwo"
    )


def test_html_whose_tags_are_never_closed_loses_nothing():
    assert read(b"<html>" + b"<font>word " * 1500, "a.html").text.split() == ["word"] * 1500


WRAPPED = """\
SUPPLY AGREEMENT

This Agreement is made between Société Müller Ltd. (the “Buyer”) and Orvane
Capital Inc. (the “Seller”), who agree on a price of €5 – or £4 – for each
unit.

BUYER                         SELLER
By: Ana Pell                  By: Ian Roe
"""
UNWRAPPED = (
    "SUPPLY AGREEMENT\nThis Agreement is made between Société Müller Ltd. (the “Buyer”) and Orvane Capital Inc. "
    "(the “Seller”), who agree on a price of €5 – or £4 – for each unit.\nBUYER\nBy: Ana Pell\nSELLER\nBy: Ian Roe"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends_give_the_same_text(encoding, line_end):
    assert read(WRAPPED.replace("\n", line_end).encode(encoding), "a.txt").text == UNWRAPPED
    page = "<html><meta charset='iso-8859-1'><p>" + UNWRAPPED.replace("\n", f"{line_end}<p>")
    assert read(page.encode(encoding), "a.htm").text == UNWRAPPED


@pytest.mark.parametrize("text", ["£5", "Café", "Fee: €500", "Müller’s “fee”", "OK", "₹5 to 天下", "Agreed."])
def test_a_very_short_text_keeps_its_letters(text):
    assert read(text.encode(), "a.txt").text == text
    if "₹" not in text:
        assert read(text.encode("cp1252"), "a.txt").text == text


def test_a_text_with_one_line_to_a_paragraph_is_left_as_it_is():
    assert read(UNWRAPPED.encode(), "a.txt").text == UNWRAPPED


def test_ligatures_soft_hyphens_and_private_bullets_become_ordinary_text():
    text = "\uf0b7 The ﬁrst oﬃce of the Com\xadpany\u200b shall stay open until the termi\xad\nnation."
    assert (
        read(text.encode(), "a.txt").text == "• The first office of the Company shall stay open until the termination."
    )


def test_gaps_left_by_old_line_breaks_in_a_long_paragraph_are_not_columns():
    paragraphs = [
        f"2.{number} LICENCE. Subject to the terms and conditions of this        Agreement, the Supplier grants the "
        f"Buyer a licence        to use program {number} at each of its offices for the whole term."
        for number in range(1, 9)
    ]
    text = read("\n\n".join(paragraphs).encode(), "a.txt").text
    assert text.splitlines() == [" ".join(paragraph.split()) for paragraph in paragraphs]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["Buyer", "pays", "By:", "(a)", "it.", "x" * 50, " ", " ", "      ", "\t", "\n", "\n"]))
)
def test_laying_out_plain_text_loses_no_character(pieces):
    text = "Start " + "".join(pieces)
    assert sorted("".join(read(text.encode(), "a.txt").text.split())) == sorted("".join(text.split()))


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.pdf", "empty"),
        (b" \r\n", "a.txt", "empty"),
        (b"<html></html>", "a.html", "empty"),
        (b"Not found", "a.pdf", "not really a PDF"),
        (b"\x00\x01\x02\x03\x80\x81" * 99, "a.txt", "not text"),
        ("No byte order mark.".encode("utf-16-le"), "a.txt", "encoding"),
        (b"a,b", "a.mp3", ".mp3 is not supported"),
        (docx(CHANGED)[:-40], "a.docx", "cut short"),
        (docx("<w:p>"), "a.docx", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(ReadError, match=cause):
        read(data, name)
    assert pages_to_ocr(data, name) == 0


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([b"", b"<html>", b"\x89PNG", b"II*\0", b"PK\3\4", b"%PDF-", b"\xd0\xcf\x11\xe0"]), st.binary())
def test_any_bytes_give_a_document_or_a_read_error(start, rest):
    try:
        outcome = read(start + rest, "file").text
    except ReadError as error:
        outcome = str(error)
    assert outcome.strip().encode()


def web_archive(page, encoding="quoted-printable", charset="utf-8"):
    archive = EmailMessage()
    archive["Subject"] = "Saved page"
    archive.set_content(page, "html", charset, encoding)
    archive.add_related(".old { display: none }", "css")
    archive.add_related(b"GIF89a", "image", "gif")
    return bytes(archive)


@pytest.mark.parametrize("name", ["a.mht", "a.mhtml", "a.doc", "a.html"])
@pytest.mark.parametrize(("encoding", "charset"), [("quoted-printable", "cp1252"), ("base64", "utf-8")])
def test_a_web_archive_is_read_as_its_page(name, encoding, charset):
    page = "<p>Société Müller pays <i class=old>€9</i> €5."
    assert read(web_archive(page, encoding, charset), name).text == "Société Müller pays €5."


@pytest.mark.parametrize(
    "chunk",
    [
        ("a.html", b"<p>Rent is due.</p>"),
        ("a.dat", b"<div>Rent is <b>due</b>.</div>"),
        ("a.txt", "Rent is due.".encode("utf-16")),
        ("a.mht", web_archive("<p>Rent is due.")),
        ("a.docx", docx(paragraph("Rent is due."))),
    ],
    ids=lambda chunk: chunk[0],
)
def test_an_embedded_chunk_is_read_in_its_place(chunk):
    body = paragraph("Start.") + '<w:altChunk r:id="aFChunk"/>' + paragraph("End.")
    assert read(docx(body, chunk=chunk), "a.docx").text == "Start.\nRent is due.\nEnd."


@pytest.mark.parametrize(
    ("style", "pattern", "expected"),
    [
        ("cardinalText", "Article %1", ["Article One", "Article Twenty-one", "Article Thirty"]),
        ("ordinalText", "%1:", ["First:", "Twenty-first:", "Thirtieth:"]),
        ("ordinal", "%1", ["1st", "21st", "30th"]),
    ],
)
def test_word_numbers_in_words_are_spelled_out(style, pattern, expected):
    numbering = NUMBERING.replace('"decimal"', f'"{style}"', 1).replace('"%1."', f'"{pattern}"')
    lines = read(docx(item("Rent", 0) * 30, numbering=numbering), "a.docx").text.splitlines()
    assert [lines[index] for index in (0, 20, 29)] == [f"{label} Rent" for label in expected]
