import json
import re
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from django.conf import settings
from django.utils.http import parse_header_parameters
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser, MultiPartParser


class StorableJSONParser(JSONParser):
    """Python reads more JSON than a database stores or an answer can quote."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(most + 1)
        if len(body) > most:
            raise ParseError(f"A JSON body can have at most {most:,} bytes.")
        try:
            data = super().parse(BytesIO(body))
            written = json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise ParseError(
                "The JSON is nested too deeply, or holds half a character or an endless number."
            ) from error
        if rb"\u0000" in written.replace(rb"\\", b""):
            raise ParseError("The JSON holds a null character.")
        return data


class UploadParser(MultiPartParser):
    """Keeps a file whose name is not UTF-8, which Django drops without a word."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        boundary = parse_header_parameters(media_type or "")[1].get("boundary", "")
        recoded: Any = _Utf8Headers(stream, boundary.encode(errors="replace"))
        return super().parse(recoded, media_type, parser_context)


class _Utf8Headers:
    """A multipart body in which the parts' headers are UTF-8. Others are read as Windows-1252."""

    HELD_BACK = 8192  # longer than any headers, which may lie across two reads

    def __init__(self, stream: IO[bytes], boundary: bytes) -> None:
        self.stream = stream
        self.headers = re.compile(re.escape(b"--" + boundary) + rb"\r\n.{0,4096}?\r\n\r\n", re.DOTALL)
        self.held = b""

    def read(self, size: int) -> bytes:
        while chunk := self.stream.read(size):
            self.held = self.headers.sub(_as_utf8, self.held + chunk)
            if len(self.held) > self.HELD_BACK:
                break
        cut = len(self.held) - (self.HELD_BACK if chunk else 0)
        ready, self.held = self.held[:cut], self.held[cut:]
        return ready


def _as_utf8(headers: re.Match[bytes]) -> bytes:
    try:
        return headers[0].decode().encode()
    except UnicodeDecodeError:
        return headers[0].decode("cp1252", "replace").encode()
