"""Word positions in a PDF's text layer, looked up only for the pages on which a box is wanted."""

from collections.abc import Callable

from lexiscan.reading.layout.lines import Line, Matrix


class PdfWords:
    def __init__(self, original: Callable[[], bytes]) -> None:
        self._original = original

    def __call__(self, index: int, to_display: Matrix, line: Line) -> list[tuple[int, float, float]]:
        return []
