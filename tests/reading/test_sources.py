import io
import os
import pickle
import struct
import zipfile
from email.message import EmailMessage

import pytest
from asn1crypto.cms import ContentInfo
from PIL import Image

from lexiscan.reading import ReadError, find_sources, read


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def mail(*attachments):
    message = EmailMessage()
    message.set_content("Please find attached.")
    message.add_related(b"logo", "image", "png", cid="<logo>", filename="logo.png", disposition="inline")
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def compound_file(folder, streams):
    """An OLE file with one folder. Each stream is padded to 4,096 bytes, below which it would need a second table."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right=free, child=free, start=end, size=0):
        label = name.encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", label, len(label) + 2, kind, 1, free, right, child, start, size)

    entries = [entry("Root Entry", 5, child=1), entry(folder, 1, child=2)]
    table = [0xFFFFFFFD, 2, end]
    for index, name in enumerate(streams):
        entries.append(entry(name, 2, index + 3 if index + 1 < len(streams) else free, start=len(table), size=4096))
        table += [*range(len(table) + 1, len(table) + 8), end]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    sectors = header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff")
    return (
        sectors + b"".join(entries).ljust(1024, b"\0") + b"".join(data.ljust(4096, b"\0") for data in streams.values())
    )


def found(*paths):
    """Each source's name, with its bytes or its error, after a trip to another process."""
    outcomes = []
    for source in pickle.loads(pickle.dumps(list(find_sources(paths)))):
        try:
            outcomes.append((source.name, source.read_bytes()))
        except ReadError as error:
            outcomes.append((source.name, str(error)))
    return outcomes


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deals").mkdir()
    return tmp_path / "deals"


def test_folders_archives_and_mails_keep_their_paths_and_their_bytes(room):
    message = mail(("Übersicht.pdf", b"\0\xff\r\n"), ("a.pdf", b"one"), ("a.pdf", b"two"))
    message.add_attachment(mail(("forwarded.zip", zipped({"deep.txt": b"deep"}))))
    inside = {
        "nda\\z.pdf": b"z",
        "nda/a.pdf": b"a",
        "../../up.pdf": b"up",
        "__MACOSX/._a.pdf": b"",
        "m.eml": bytes(message),
    }
    (room / "room.zip").write_bytes(zipped(inside))
    for name in ("b.txt", ".DS_Store", "~$lease.docx", "Thumbs.db"):
        (room / name).write_bytes(b"b")
    (room / "loop").symlink_to(room)
    assert found("deals/") == [
        ("deals/b.txt", b"b"),
        ("deals/room.zip/up.pdf", b"up"),
        ("deals/room.zip/m.eml/Übersicht.pdf", b"\0\xff\r\n"),
        ("deals/room.zip/m.eml/a.pdf", b"one"),
        ("deals/room.zip/m.eml/a (2).pdf", b"two"),
        ("deals/room.zip/m.eml/forwarded.zip/deep.txt", b"deep"),
        ("deals/room.zip/nda/a.pdf", b"a"),
        ("deals/room.zip/nda/z.pdf", b"z"),
    ]


def test_an_outlook_message_gives_its_attachments(room):
    streams = {"__substg1.0_37010102": b"x" * 4096, "__substg1.0_3707001F": "Lease.pdf".encode("utf-16-le")}
    (room / "a.msg").write_bytes(compound_file("__attach_version1.0_#00000000", streams))
    assert found("deals") == [("deals/a.msg/Lease.pdf", b"x" * 4096)]


def test_a_word_file_with_a_password_says_so():
    with pytest.raises(ReadError, match="password"):
        read(compound_file("EncryptedPackage", {"Data": b""}), "a.docx")


def test_each_bad_input_fails_alone_with_its_cause(room):
    good = zipped({"a.txt": b"The Buyer shall pay." * 9})
    flags = good.index(b"PK\1\2") + 8
    (room / "1.zip").write_bytes(good[:50])
    (room / "2.zip").write_bytes(good[:flags] + b"\1" + good[flags + 1 :])
    (room / "3.zip").write_bytes(good[:40] + b"\0\0\0" + good[43:])
    (room / "4.eml").write_bytes(bytes(mail()))
    (room / "5.eml").write_bytes(bytes(mail(("a.pdf", b"x" * 900)))[:-200])
    os.mkfifo(room / "6.pdf")
    (room / "7.txt").write_bytes(b"fine")
    *failures, last = found("absent.pdf", "deals")
    causes = ["does not exist", "cut short", "password", "damaged inside", "no attachments", "truncated", "not a file"]
    assert [cause for cause, (_, outcome) in zip(causes, failures, strict=True) if cause not in outcome] == []
    assert last == ("deals/7.txt", b"fine")


@pytest.mark.parametrize("limit", ["ARCHIVE_MB", "ARCHIVE_FILES", "ARCHIVE_DEPTH", "FILE_MB"])
def test_limits_count_what_is_nested_and_name_their_setting(room, monkeypatch, limit):
    (room / "a.zip").write_bytes(zipped({"b.zip": zipped({"big.txt": b"0" * 2_000_000})}))
    monkeypatch.setenv(f"LEXISCAN_MAX_{limit}", "1")
    ((_, outcome),) = found("deals")
    assert f"LEXISCAN_MAX_{limit}" in outcome


def test_a_replaced_archive_is_opened_afresh(room):
    for content in (b"first", b"second one"):
        (room / "a.zip").write_bytes(zipped({"a.txt": content}))
        assert found("deals") == [("deals/a.zip/a.txt", content)]


def test_a_malformed_limit_is_named(monkeypatch):
    monkeypatch.setenv("LEXISCAN_MAX_FILE_MB", "lots")
    with pytest.raises(ReadError, match="LEXISCAN_MAX_FILE_MB must be a whole number"):
        read(b"Text.", "a.txt")


def tnef(name, data):
    def attribute(code, content):
        return struct.pack("<BII", 2, code, len(content)) + content + struct.pack("<H", sum(content) & 0xFFFF)

    attachment = attribute(0x69002, bytes(14)) + attribute(0x18010, name + b"\0") + attribute(0x6800F, data)
    return b"\x78\x9f\x3e\x22\1\0" + attachment


def sealed(content, kind="signed_data"):
    signed = {"version": "v1", "digest_algorithms": [], "signer_infos": []}
    signed["encap_content_info"] = {"content_type": "data", "content": content}
    return ContentInfo({"content_type": kind, "content": signed if kind == "signed_data" else None}).dump()


def outlook(data, **texts):
    streams = {f"__substg1.0_{tag[1:]}001F": text.encode("utf-16-le") for tag, text in texts.items()}
    return compound_file("__attach_version1.0_#00000000", {"__substg1.0_37010102": data} | streams)


LEASE = mail(("Lease.pdf", b"lease"), ("smime.p7s", b"signature"))
WRAPPINGS = {
    "winmail.dat": tnef(b"Lease.pdf", b"lease"),
    "outlook.eml": bytes(mail(("ATT00001.bin", tnef(b"Lease.pdf", b"lease")))),
    "sealed.eml": bytes(mail(("smime.p7m", sealed(bytes(LEASE))))),
    "signed file.eml": bytes(mail(("Lease.pdf.p7m", sealed(b"lease")))),
    "signed.msg": outlook(bytes(LEASE), _370E="multipart/signed"),
    "sealed.msg": outlook(sealed(bytes(LEASE)), _3707="smime.p7m"),
}


@pytest.mark.parametrize("name", WRAPPINGS)
def test_signatures_and_outlooks_wrapping_are_taken_off(room, name):
    (room / name).write_bytes(WRAPPINGS[name])
    assert found("deals") == [(f"deals/{name}/Lease.pdf", b"lease")]


@pytest.mark.parametrize(("size", "is_read"), [((1500, 2000), True), ((1200, 200), False), ((48, 48), False)])
def test_an_inline_photograph_is_read_but_a_logo_is_not(room, make, size, is_read):
    picture = make.saved(Image.new("1", size))
    message = EmailMessage()
    message.set_content("See below.")
    message.add_related(picture, "image", "png", cid="<a>", filename="image001.png", disposition="inline")
    (room / "a.eml").write_bytes(bytes(message))
    (room / "b.msg").write_bytes(outlook(picture, _3707="badge.png", _3712="a"))
    for name, outcome in found("deals"):
        assert name.endswith(".png") if is_read else "no attachments" in outcome


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", zipped({"__MACOSX/._a.pdf": b"", ".DS_Store": b""}), "holds no files"),
        ("a.zip", b"", "damaged"),
        ("a.msg", b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        ("a.eml", bytes(mail(("smime.p7m", sealed(b"", "enveloped_data")))), "encrypted"),
    ],
    ids=["litter", "empty", "damaged", "encrypted"],
)
def test_a_container_that_gives_nothing_is_one_failure(room, name, data, cause):
    (room / name).write_bytes(data)
    (source,) = find_sources(["deals"])
    assert source.name == f"deals/{name}"
    assert cause in source.problem


@pytest.mark.parametrize("is_portfolio", [False, True])
def test_files_attached_to_a_pdf_that_are_not_its_pages_are_sources(room, make, is_portfolio):
    pdf = make.prose().parent
    for name, data in {"annex.pdf": make.pdf([]), "terms.txt": b"Terms.", "print.joboptions": b"x"}.items():
        pdf.embfile_add(name, data)
    if is_portfolio:
        pdf.xref_set_key(pdf.pdf_catalog(), "Collection", "<</View/D>>")
    (room / "a.zip").write_bytes(zipped({"a.pdf": pdf.tobytes(use_objstms=True)}))
    first, second = found("deals")
    assert first[0] == ("deals/a.zip/a.pdf/annex.pdf" if is_portfolio else "deals/a.zip/a.pdf")
    assert second == ("deals/a.zip/a.pdf/terms.txt", b"Terms.")
