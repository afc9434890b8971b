"""Find the attachments of an e-mail, however it is wrapped: MIME, Outlook's MSG, winmail.dat or a signature."""

import io
from collections.abc import Iterator
from typing import IO, Any

from lexiscan.reading import settings
from lexiscan.reading.detection import IMAGE_SIGNATURES, TNEF_SIGNATURE
from lexiscan.reading.errors import ReadError

# A file's name and its bytes.
Attachment = tuple[str, bytes]

_NO_DOCUMENTS = (".p7s", ".asc", ".vcf", ".ics")
_SEALED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_OUTLOOK_ATTACHMENT = "__attach_version1.0_"
# Outlook's properties: an attachment's data, long and short name, type, and id as a picture in the body.
_DATA, _LONG_NAME, _SHORT_NAME, _MIME_TYPE, _CONTENT_ID = "3701", "3707", "3704", "370E", "3712"
_HIDDEN_FLAG = b"\x0b\x00\xfe\x7f"
_SMALLEST_PAGE = (400, 600)  # pixels; logos and banners are smaller in at least one direction


def mime_attachments(file: IO[bytes]) -> Iterator[Attachment]:
    """Yield the attachments of an EML file."""
    from email import message_from_binary_file, policy

    settings.FILE_SIZE.check(file.seek(0, 2) / settings.MEGABYTE, "The e-mail is")
    file.seek(0)
    return _part_attachments(message_from_binary_file(file, policy=policy.default))


def _part_attachments(part: Any) -> Iterator[Attachment]:
    import mimetypes

    kind = part.get_content_type()
    name = part.get_filename() or ""
    if kind == "multipart/encrypted":
        raise _encryption_refusal()
    if part.is_multipart():  # which takes in a forwarded message too
        if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in part.defects):
            raise ReadError("The e-mail is truncated: it was cut short. Ask for a new copy.")
        for child in part.get_payload():
            yield from _part_attachments(child)
        return
    is_attached = part.get_content_disposition() == "attachment"
    if is_attached or name or not kind.startswith("text/"):
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        is_inline = not is_attached and bool(part["Content-ID"])
        yield from _unwrap(name, kind, part.get_payload(decode=True) or b"", is_inline=is_inline)


def outlook_attachments(file: IO[bytes]) -> Iterator[Attachment]:
    """Yield the attachments of an MSG file, also those of messages that it forwards."""
    import olefile

    settings.FILE_SIZE.check(file.seek(0, 2) / settings.MEGABYTE, "The e-mail is")
    storage = olefile.OleFileIO(file)

    def stream(path: list[str]) -> bytes:
        return bytes(storage.openstream(path).read()) if storage.exists(path) else b""

    def text(folder: list[str], tag: str) -> str:
        wide, narrow = (stream([*folder, f"__substg1.0_{tag}{kind}"]) for kind in ("001F", "001E"))
        return (wide.decode("utf-16-le", "replace") or narrow.decode("cp1252", "replace")).rstrip("\0")

    for path in sorted(storage.listdir()):
        *folder, leaf = path
        if leaf == f"__substg1.0_{_DATA}0102" and folder and folder[-1].startswith(_OUTLOOK_ATTACHMENT):
            name = text(folder, _LONG_NAME) or text(folder, _SHORT_NAME) or "attachment"
            flags = stream([*folder, "__properties_version1.0"])
            is_hidden = any(flags.startswith(_HIDDEN_FLAG, at) and flags[at + 8] for at in range(8, len(flags) - 8, 16))
            is_inline = is_hidden or bool(text(folder, _CONTENT_ID))
            yield from _unwrap(name, text(folder, _MIME_TYPE).lower(), stream(path), is_inline=is_inline)


def tnef_attachments(file: IO[bytes]) -> Iterator[Attachment]:
    """Yield the attachments in a winmail.dat."""
    from tnefparse import TNEF
    from tnefparse.properties import MAPI_ATTACH_CONTENT_ID

    settings.FILE_SIZE.check(file.seek(0, 2) / settings.MEGABYTE, "The e-mail is")
    file.seek(0)
    for attached in TNEF(file.read(), do_checksum=False).attachments:
        is_inline = any(attribute.name == MAPI_ATTACH_CONTENT_ID for attribute in attached.mapi_attrs)
        yield from _unwrap(attached.long_filename() or "attachment", "", attached.data, is_inline=is_inline)


def _unwrap(name: str, kind: str, data: bytes, *, is_inline: bool) -> Iterator[Attachment]:
    """Yield an attachment, or those inside it if it is only a wrapping. Logos and signatures are passed over."""
    if data.startswith(TNEF_SIGNATURE):
        yield from tnef_attachments(io.BytesIO(data))
    elif kind.startswith("multipart/") or (name.lower() == "smime.p7m" and not data.startswith(b"\x30")):
        yield from mime_attachments(io.BytesIO(data))
    elif kind in _SEALED or name.lower().endswith(".p7m"):
        content = _signed_content(data)
        if name.lower() == "smime.p7m" or not name.lower().endswith(".p7m"):
            yield from mime_attachments(io.BytesIO(content))
        else:  # one signed file, such as "lease.pdf.p7m"
            yield name[: -len(".p7m")], content
    elif not name.lower().endswith(_NO_DOCUMENTS) and not (is_inline and _is_decoration(kind, data)):
        yield name, data


def _signed_content(data: bytes) -> bytes:
    from asn1crypto.cms import ContentInfo

    message = ContentInfo.load(data)
    if message["content_type"].native != "signed_data":
        raise _encryption_refusal()
    return bytes(message["content"]["encap_content_info"]["content"].native)


def _encryption_refusal() -> ReadError:
    return ReadError("The e-mail is encrypted. Save its attachments from your mail program and add those.")


def _is_decoration(kind: str, data: bytes) -> bool:
    """Say whether something in the body is a logo or a banner, and not the photograph of a page."""
    from PIL import Image

    if not data.startswith(IMAGE_SIGNATURES):
        # A phone's own format is kept, so that its refusal tells of it.
        return data.startswith(b"GIF8") or (kind.startswith("image/") and len(data) < 100_000)
    try:
        sides = sorted(Image.open(io.BytesIO(data)).size)
    except Image.DecompressionBombError:
        return False
    except OSError:
        return len(data) < 100_000
    return any(side < least for side, least in zip(sides, _SMALLEST_PAGE, strict=True))
