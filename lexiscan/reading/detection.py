"""Tell what a file is from its content, since names are often wrong."""

import io
import re
import zipfile
from enum import Enum, auto
from pathlib import PurePosixPath

from lexiscan.reading.errors import ReadError, password_refusal


class FileFormat(Enum):
    """The formats that can be read."""

    PDF = auto()
    IMAGE = auto()
    DOCX = auto()
    DOC = auto()
    RTF = auto()
    ODT = auto()
    HTML = auto()
    MHTML = auto()
    TEXT = auto()


SUPPORTED = "LexiScan reads PDF, Word, RTF, ODT, HTML, MHTML, plain text, TIFF, PNG and JPEG files."
IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_WEB_ARCHIVE = re.compile(
    rb"(?i)\W{0,9}(?:[\w-]{1,60}:.*\n(?:[ \t].*\n)*)*?"
    rb"Content-Type:\s{0,9}(?:multipart/(?:related|alternative)|text/html)"
)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HTML_START = re.compile(rb"(?is)\W{0,99}(?:<\?xml[^>]{0,99}>\s{0,99})?<(?:!doctype html|html|head|body)")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_BINARY_SUFFIXES = (".pdf", ".docx", ".odt", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".doc", ".rtf")
_CONTAINER = "This is {}, not one contract. Add it under a name ending in {} to have each file in it read."


def suffix_of(name: str) -> str:
    """Return the file type that a name ends in, in lower case, or ""."""
    suffix = PurePosixPath(name).suffix.lower()
    # The end of "Lease v2.1" or "Acme Inc. lease" is no file type.
    return suffix if re.fullmatch(r"\.(?:[a-z][a-z0-9]{0,6}|7z)", suffix) else ""


def identify(data: bytes, name: str) -> FileFormat:
    """Return a file's format, or raise ReadError if it is none that can be read."""
    suffix = suffix_of(name)
    if data.startswith(IMAGE_SIGNATURES):
        return FileFormat.IMAGE
    if data.startswith(b"PK"):
        if data[2:4] in (b"\3\4", b"\5\6"):
            return _zipped_kind(data)
    elif data.startswith(_COMPOUND_FILE):
        return _compound_kind(data)
    elif data[:64].lstrip().startswith(b"{\\rtf"):
        return FileFormat.RTF
    elif data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return FileFormat.PDF
    if suffix in _BINARY_SUFFIXES:
        raise ReadError(f"The file is damaged, or is not really a {suffix[1:].upper()} file.")
    if suffix in (".mht", ".mhtml") or (suffix in _TEXT_SUFFIXES + _HTML_SUFFIXES and _WEB_ARCHIVE.match(data[:4000])):
        return FileFormat.MHTML
    if suffix in _HTML_SUFFIXES or (suffix in _TEXT_SUFFIXES and _HTML_START.match(data[:999].replace(b"\0", b""))):
        return FileFormat.HTML
    if suffix in (".doc", ".rtf") and data.startswith(b"<?xml"):
        raise ReadError("This old Word format is not supported. Open the file in Word and save it as DOCX.")
    if suffix in _TEXT_SUFFIXES:
        return FileFormat.TEXT
    if suffix == ".eml":
        raise ReadError("This is an e-mail, not one contract. Its attachments are read one by one when it is added.")
    raise ReadError(f"The file type {suffix} is not supported. {SUPPORTED}")


def _zipped_kind(data: bytes) -> FileFormat:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            names = set(package.namelist())
            manifest = b""
            if "META-INF/manifest.xml" in names:
                manifest = package.open("META-INF/manifest.xml").read(100_000)
    except Exception as error:  # zipfile has no error of its own for most kinds of damage
        raise ReadError("The file is damaged or was cut short. Ask for a new copy.") from error
    if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
        return FileFormat.DOCX
    if b"encryption-data" in manifest:
        raise password_refusal("document")
    if b"opendocument.text" in manifest:
        return FileFormat.ODT
    if manifest or "[Content_Types].xml" in names:
        raise ReadError(f"Spreadsheets and presentations are not supported. {SUPPORTED}")
    raise ReadError(_CONTAINER.format("a ZIP archive", ".zip"))


def _compound_kind(data: bytes) -> FileFormat:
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
        return FileFormat.DOC
    if is_mail:
        raise ReadError(_CONTAINER.format("an Outlook e-mail", ".msg"))
    raise ReadError(f"This kind of Office file is not supported. {SUPPORTED}")
