import json
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser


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
