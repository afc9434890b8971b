"""Read the pictures that are pasted among a document's paragraphs."""

import io
from collections.abc import Callable

from lexiscan.reading import settings
from lexiscan.reading.document import ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.layout.assemble import assemble
from lexiscan.reading.lines import PageLayout
from lexiscan.reading.paged import LOW_CONFIDENCE

_SURVEY_WIDTH = 800


class PastedPictures:
    """Reads the pictures of one document that look like print, and remembers how well that went."""

    def __init__(self, on_picture: Callable[[], None]) -> None:
        self._on_picture = on_picture
        self._deadline = settings.TimeLimit()
        self._lines: dict[bytes, list[str]] = {}
        self.confidence: float | None = None
        self.warnings: list[ReadWarning] = []

    def read(self, data: bytes) -> list[str]:
        """Return the paragraphs that a picture shows."""
        if data not in self._lines:
            self._deadline.check()
            self._on_picture()
            self._lines[data] = [line for layout in self._layouts(data) for line in self._paragraphs(layout)]
        return self._lines[data]

    def _layouts(self, data: bytes) -> list[PageLayout]:
        from PIL import Image

        from lexiscan.reading.formats.images import ImagePages
        from lexiscan.reading.ocr.gain import looks_like_print
        from lexiscan.reading.ocr.page import NO_WORDS, read_picture

        try:
            if data.startswith((b"GIF8", b"BM", b"RIFF")):
                Image.open(io.BytesIO(data)).save(converted := io.BytesIO(), "PNG")
                data = converted.getvalue()
            picture = ImagePages([data]).picture(0)
        except (ReadError, OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
            return [PageLayout([], 0, failure="it is damaged, too large or a drawing")]
        small = Image.fromarray(picture.grey)
        small.thumbnail((_SURVEY_WIDTH, 2 * _SURVEY_WIDTH))
        layout = read_picture(picture) if looks_like_print(small.tobytes(), small.width) else None
        return [layout] if layout and layout.failure != NO_WORDS else []

    def _paragraphs(self, layout: PageLayout) -> list[str]:
        if layout.failure:
            message = f"A picture was not read: {layout.failure}. Save the document as a PDF and add that."
            self._warn("pictures_not_read", message)
        elif layout.confidence is not None:
            self.confidence = min(layout.confidence, self.confidence or 1)
            if layout.confidence < LOW_CONFIDENCE:
                self._warn("low_ocr_confidence", "A picture is hard to read. Check it against the original.")
        return list(filter(None, assemble([layout]).text.split("\n")))

    def _warn(self, code: str, message: str) -> None:
        if ReadWarning(code, message) not in self.warnings:
            self.warnings.append(ReadWarning(code, message))
