"""Read PNG, JPEG and multi-page TIFF files."""

import io
import math
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image, ImageOps, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from lexiscan.reading import settings
from lexiscan.reading.document import ReadWarning
from lexiscan.reading.errors import ReadError
from lexiscan.reading.lines import PageLayout
from lexiscan.reading.ocr.picture import MOST_WORKING_PIXELS, Picture
from lexiscan.reading.paged import PageWork

_DAMAGED = "The picture is damaged or was cut short. Ask for a new copy."
_A4_LENGTH = 842  # points; assumed when a picture does not state a believable resolution


class ImagePages:
    """The pages of one or more picture files."""

    find_words = None

    def __init__(self, files: list[bytes]) -> None:
        self._images = [_open(data) for data in files]
        self.count = sum(frames for _, frames in self._images)
        self.warnings: list[ReadWarning] = []
        settings.PAGES.check(self.count, "The picture file is")

    def count_scans(self) -> int:
        return self.count

    def picture(self, index: int) -> Picture:
        return _picture(*[(image, frame) for image, frames in self._images for frame in range(frames)][index])

    def __iter__(self) -> Iterator[PageWork]:
        for image, frames in self._images:
            for frame in range(frames):
                try:
                    yield _plan_ocr(image, frame)
                except ReadError as refusal:
                    yield PageLayout([], 0, failure=str(refusal))
                except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
                    yield PageLayout([], 0, failure="its picture is damaged or was cut short")


def _open(data: bytes) -> tuple[Image.Image, int]:
    """Open with the format's own class, since `Image.open` would apply Pillow's pixel limit in place of ours."""
    opener = {0x89: PngImagePlugin.PngImageFile, 0xFF: JpegImagePlugin.JpegImageFile}.get(data[0])
    try:
        with warnings.catch_warnings():
            # Pillow only warns when a TIFF's list of pages is cut short.
            warnings.filterwarnings("ignore" if opener else "error", "Corrupt EXIF|Truncated File|Possibly corrupt")
            image = (opener or TiffImagePlugin.TiffImageFile)(io.BytesIO(data))
            frames = 1 if opener else _count_frames(image)
    except Exception as error:  # a damaged header can raise nearly anything
        raise ReadError(_DAMAGED) from error
    settings.PIXELS.check(image.width * image.height / 1e6, "The picture is")
    return image, frames


def _count_frames(image: Image.Image) -> int:
    for frame in range(1, settings.PAGES.value + 1):
        try:
            image.seek(frame)
        except EOFError:
            return frame
    return settings.PAGES.value + 1


def _plan_ocr(image: Image.Image, frame: int) -> PageWork:
    from lexiscan.reading.ocr.page import read_picture

    return partial(read_picture, _picture(image, frame))


def _picture(image: Image.Image, frame: int) -> Picture:
    image.seek(frame)
    settings.PIXELS.check(image.width * image.height / 1e6, "its picture is")
    across, down = _resolution(image)
    grey = ImageOps.exif_transpose(_greyscale(image))
    if grey.size != image.size:
        across, down = down, across
    # A fax's pixels are twice as tall as they are wide.
    dpi = max(across, down)
    width, height = grey.width * dpi / across, grey.height * dpi / down
    shrink = min(1.0, math.sqrt(MOST_WORKING_PIXELS / (width * height)))
    grey = grey.resize((max(round(width * shrink), 1), max(round(height * shrink), 1)))
    scale = 72 / (dpi * shrink)
    return Picture(np.asarray(grey), (scale, 0, 0, scale, 0, 0))


def _resolution(image: Image.Image) -> tuple[float, float]:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if 90 < across < 5000 and 0.3 < down / across < 3:
        return across, down
    assumed = 72 * max(image.size) / _A4_LENGTH
    return assumed, assumed


def _greyscale(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda level: level / 257).convert("L")
    if not image.has_transparency_data:
        return image.convert("L")
    ink = image.convert("RGBA")
    paper = Image.new("L", image.size, 255)
    paper.paste(ink.convert("L"), mask=ink.getchannel("A"))
    paper.info = image.info
    return paper
