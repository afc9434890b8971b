"""Files that hold other files: ZIP archives, e-mails and PDFs with attachments."""

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from lexiscan.reading import settings
from lexiscan.reading.errors import ReadError, password_refusal
from lexiscan.reading.mail import Attachment, mime_attachments, outlook_attachments, tnef_attachments
from lexiscan.reading.pdf_files import PDF_LOCK, append_attachments, is_portfolio, load_mupdf, may_have_attachments


@dataclass(frozen=True)
class ContainedFile:
    """A file inside another."""

    name: str
    size: int
    read: Callable[[], bytes]


def is_container(name: str) -> bool:
    """Say whether a file of this name is opened for the files in it, and not read itself."""
    return _suffix(name) in _LISTERS


def _suffix(name: str) -> str:
    path = PurePosixPath(name.lower())
    return ".tnef" if path.suffix == ".dat" and path.stem.startswith(("winmail", "att0")) else path.suffix


def list_members(file: IO[bytes], name: str) -> list[ContainedFile]:
    """Return the files inside, in a stable order. Each is read on demand from `file`, which must stay open."""
    noun, lister = _LISTERS[_suffix(name)]
    try:
        members = lister(file)
    except ReadError:
        raise
    except Exception as error:  # these libraries have no error of their own for most kinds of damage
        raise ReadError(f"The {noun} is damaged or was cut short. Ask for a new copy.") from error
    if not members:
        raise ReadError(
            f"The {noun} holds no {'files' if noun == 'archive' else 'attachments, and its body is not read'}."
        )
    return members


def _zip_members(file: IO[bytes]) -> list[ContainedFile]:
    archive = zipfile.ZipFile(file)
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    if entries and all(entry.flag_bits & 1 for entry in entries):
        raise password_refusal("archive")
    members = [ContainedFile(_zip_name(entry), entry.file_size, partial(_unzip, archive, entry)) for entry in entries]
    return sorted(members, key=lambda member: member.name)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & 0x800:
        return entry.filename
    try:  # macOS writes UTF-8 without setting the flag that says so
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise password_refusal("archive")
    try:
        with archive.open(entry) as packed:
            return packed.read(entry.file_size + 1)  # never more than was declared and checked
    except NotImplementedError as error:
        raise ReadError("The archive uses a compression method that is not supported. Unpack it first.") from error
    except Exception as error:
        raise ReadError("This file is damaged inside its archive. Ask for a new copy.") from error


def _mail_members(find: Callable[[IO[bytes]], Iterable[Attachment]], file: IO[bytes]) -> list[ContainedFile]:
    return _in_memory(find(file))


def _in_memory(files: Iterable[Attachment]) -> list[ContainedFile]:
    return [ContainedFile(name, len(data), partial(bytes, data)) for name, data in files]


def pdf_attachments(file: IO[bytes]) -> tuple[list[ContainedFile], bool]:
    """Return the files attached to a PDF that are not read as its pages, and whether it is only their cover."""
    settings.FILE_SIZE.check(file.seek(0, 2) / settings.MEGABYTE, "The file is")
    file.seek(0)
    if not may_have_attachments(data := file.read()):
        return [], False
    try:
        with PDF_LOCK, load_mupdf().open(stream=data, filetype="pdf") as pdf:
            members = _in_memory(append_attachments(pdf))
            return members, bool(members) and is_portfolio(pdf)
    except Exception:  # reading the PDF itself names the cause
        return [], False


_LISTERS: dict[str, tuple[str, Callable[[IO[bytes]], list[ContainedFile]]]] = {
    ".zip": ("archive", _zip_members),
    ".eml": ("e-mail", partial(_mail_members, mime_attachments)),
    ".msg": ("e-mail", partial(_mail_members, outlook_attachments)),
    ".tnef": ("e-mail", partial(_mail_members, tnef_attachments)),
}
