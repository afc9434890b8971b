"""A page's pixels, and the way back from them to the page."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from lexiscan.reading.lines import Matrix

Grey = NDArray[Any]

MOST_WORKING_PIXELS = 36_000_000  # A2 at 300 dpi; larger pictures are scaled down


@dataclass(frozen=True)
class Picture:
    grey: Grey
    # From pixels to points on the page as displayed.
    to_display: Matrix
