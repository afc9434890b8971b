"""Files that hold other files: ZIP archives, e-mails and Outlook messages."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from lexiscan.reading import settings
from lexiscan.reading.errors import ReadError
from lexiscan.reading.formats.kinds import password_refusal

_MAIL_SIGNATURES = (".p7s", ".asc", ".vcf", ".ics")
_ATTACHMENT = "__attach_version1.0_"


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    read: Callable[[], bytes]


def is_container(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _LISTERS


def list_members(file: IO[bytes], name: str) -> list[Member]:
    """Return the files inside, in a stable order. Each is read on demand from `file`, which must stay open."""
    noun, lister = _LISTERS[PurePosixPath(name).suffix.lower()]
    try:
        members = lister(file)
    except ReadError:
        raise
    except Exception as error:  # these libraries have no error of their own for most kinds of damage
        raise ReadError(f"The {noun} is damaged or was cut short. Ask for a new copy.") from error
    if not members:
        raise ReadError(f"The {noun} holds no {'files' if noun == 'archive' else 'attachments'}.")
    return members


def _zip_members(file: IO[bytes]) -> list[Member]:
    archive = zipfile.ZipFile(file)
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    members = [Member(_zip_name(entry), entry.file_size, partial(_unzip, archive, entry)) for entry in entries]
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


def _mail_members(file: IO[bytes]) -> list[Member]:
    from email import message_from_binary_file, policy

    settings.FILE_SIZE.check(file.seek(0, 2) / settings.MEGABYTE, "The e-mail is")
    file.seek(0)
    return _attachments(message_from_binary_file(file, policy=policy.default))


def _attachments(part: Any) -> list[Member]:
    import mimetypes

    kind, name = part.get_content_type(), part.get_filename() or ""
    if kind == "application/pkcs7-mime":
        raise ReadError("The e-mail is encrypted or sealed. Save its attachments from your mail program and add those.")
    if part.is_multipart():  # which takes in a forwarded message too
        if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in part.defects):
            raise ReadError("The e-mail is truncated: it was cut short. Ask for a new copy.")
        return [member for child in part.get_payload() for member in _attachments(child)]
    attached = part.get_content_disposition() == "attachment"
    is_body = not attached and (
        (kind.startswith("text/") and not name) or (kind.startswith("image/") and part["Content-ID"])
    )
    if is_body or name.lower().endswith(_MAIL_SIGNATURES):
        return []
    data = part.get_payload(decode=True) or b""
    return [Member(name or f"attachment{mimetypes.guess_extension(kind) or ''}", len(data), partial(bytes, data))]


def _outlook_members(file: IO[bytes]) -> list[Member]:
    import olefile

    storage = olefile.OleFileIO(file)

    def stream(path: list[str]) -> bytes:
        return bytes(storage.openstream(path).read()) if storage.exists(path) else b""

    def text(folder: list[str], tag: str) -> str:
        wide, narrow = (stream([*folder, f"__substg1.0_{tag}{kind}"]) for kind in ("001F", "001E"))
        return (wide.decode("utf-16-le", "replace") or narrow.decode("cp1252", "replace")).rstrip("\0")

    members = []
    for path in sorted(storage.listdir()):
        *folder, leaf = path
        # MAPI properties: 3701 holds the data, 3707 and 3704 the name, 3712 the id of a picture in the body.
        if leaf == "__substg1.0_37010102" and folder and folder[-1].startswith(_ATTACHMENT):
            name = text(folder, "3707") or text(folder, "3704") or "attachment"
            in_body = text(folder, "3712") and name.lower().startswith(("image", "outlook"))
            if not in_body and not name.lower().endswith(_MAIL_SIGNATURES):
                members.append(Member(name, storage.get_size(path), partial(stream, path)))
    return members


_LISTERS: dict[str, tuple[str, Callable[[IO[bytes]], list[Member]]]] = {
    ".zip": ("archive", _zip_members),
    ".eml": ("e-mail", _mail_members),
    ".msg": ("e-mail", _outlook_members),
}
