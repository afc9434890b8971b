"""Tell what a file is from its content, since names are often wrong."""

import io
import re
import zipfile
from enum import Enum, auto
from pathlib import PurePosixPath

from lexiscan.reading.errors import ReadError


class Kind(Enum):
    PDF = auto()
    IMAGE = auto()
    DOCX = auto()
    DOC = auto()
    RTF = auto()
    ODT = auto()
    HTML = auto()
    TEXT = auto()


SUPPORTED = "LexiScan reads PDF, Word, RTF, ODT, HTML, plain text, TIFF, PNG and JPEG files."
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HTML_START = re.compile(rb"(?is)\W{0,99}(?:<\?xml[^>]{0,99}>\s{0,99})?<(?:!doctype html|html|head|body)")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_BINARY_SUFFIXES = (".pdf", ".docx", ".odt", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".doc", ".rtf")
_CONTAINER = "This is {}, not one contract. Add it under a name ending in {} to have each file in it read."


def suffix_of(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    # The end of "Lease v2.1" or "Acme Inc. lease" is no file type.
    return suffix if re.fullmatch(r"\.(?:[a-z][a-z0-9]{0,6}|7z)", suffix) else ""


def identify(data: bytes, name: str) -> Kind:
    suffix = suffix_of(name)
    if data.startswith(_IMAGE_SIGNATURES):
        return Kind.IMAGE
    if data.startswith(b"PK"):
        if data[2:4] in (b"\3\4", b"\5\6"):
            return _zipped_kind(data)
    elif data.startswith(_COMPOUND_FILE):
        return _compound_kind(data)
    elif data[:64].lstrip().startswith(b"{\\rtf"):
        return Kind.RTF
    elif data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return Kind.PDF
    if suffix in _BINARY_SUFFIXES:
        raise ReadError(f"The file is damaged, or is not really a {suffix[1:].upper()} file.")
    if suffix in _HTML_SUFFIXES or (suffix in _TEXT_SUFFIXES and _HTML_START.match(data[:999].replace(b"\0", b""))):
        return Kind.HTML
    if suffix in (".doc", ".rtf") and data.startswith((b"MIME-Version", b"<?xml")):
        raise ReadError("This old Word format is not supported. Open the file in Word and save it as DOCX.")
    if suffix in _TEXT_SUFFIXES:
        return Kind.TEXT
    if suffix == ".eml":
        raise ReadError("This is an e-mail, not one contract. Its attachments are read one by one when it is added.")
    raise ReadError(f"The file type {suffix} is not supported. {SUPPORTED}")


def _zipped_kind(data: bytes) -> Kind:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            names = set(package.namelist())
            manifest = b""
            if "META-INF/manifest.xml" in names:
                manifest = package.open("META-INF/manifest.xml").read(100_000)
    except Exception as error:  # zipfile has no error of its own for most kinds of damage
        raise ReadError("The file is damaged or was cut short. Ask for a new copy.") from error
    if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
        return Kind.DOCX
    if b"encryption-data" in manifest:
        raise password_refusal("document")
    if b"opendocument.text" in manifest:
        return Kind.ODT
    if manifest or "[Content_Types].xml" in names:
        raise ReadError(f"Spreadsheets and presentations are not supported. {SUPPORTED}")
    raise ReadError(_CONTAINER.format("a ZIP archive", ".zip"))


def _compound_kind(data: bytes) -> Kind:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            header = storage.openstream("WordDocument").read(12) if storage.exists("WordDocument") else b""
            encrypted, is_mail = storage.exists("EncryptedPackage"), storage.exists("__properties_version1.0")
    except Exception as error:
        raise ReadError("The file is damaged or was cut short. Ask for a new copy.") from error
    if encrypted or (len(header) == 12 and header[11] & 1):  # Word's fEncrypted flag
        raise password_refusal("document")
    if header:
        return Kind.DOC
    if is_mail:
        raise ReadError(_CONTAINER.format("an Outlook e-mail", ".msg"))
    raise ReadError(f"This kind of Office file is not supported. {SUPPORTED}")


def password_refusal(noun: str) -> ReadError:
    return ReadError(f"The {noun} is protected by a password. Save a copy without one and add that.")
