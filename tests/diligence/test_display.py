"""A word's box must lie on that word in the picture, however the page was stored."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from lexiscan.reading import read
from lexiscan.reading.display import page_picture, page_view
from lexiscan.reading.ocr.engine import ONE_BLOCK, recognise

TEXT = (
    "This Agreement is made between the parties named below.\n" * 3 + "It is governed by Delaware law in all respects."
)


def pdf(rotation=0):
    file = pymupdf.open()
    page = file.new_page(width=420, height=200)
    page.insert_text((30, 50), TEXT, fontsize=12)
    page.set_rotation(rotation)
    return file.tobytes()


def picture(format, turn=0, **options):
    drawn = pymupdf.open(stream=pdf())[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    packed = io.BytesIO()
    image = Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)
    image.rotate(turn, expand=True).save(packed, format, dpi=(200, 200), **options)
    return packed.getvalue()


def sideways_scan():
    file = pymupdf.open()
    file.new_page(width=200, height=420).insert_image((0, 0, 200, 420), stream=picture("PNG", 90))
    return file.tobytes()


def photo():
    exif = Image.Exif()
    exif[0x0112] = 6
    return picture("JPEG", 90, exif=exif)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("plain.pdf", pdf),
        ("rotated.pdf", lambda: pdf(90)),
        ("upside-down.pdf", lambda: pdf(180)),
        ("sideways-scan.pdf", sideways_scan),
        ("photo.jpg", photo),
    ],
)
def test_a_words_box_shows_that_word_upright(name, make):
    data = make()
    document = read(data, name)
    view = page_view(data, name, document.text, document.page_maps[0], 0)
    image = Image.open(io.BytesIO(page_picture(data, name, document.page_maps[0], 0))).convert("L")
    assert image.width / image.height == pytest.approx(view.width / view.height, rel=0.01)
    (box,) = [box for start, end, *box in view.words if document.text[start:end] == "Delaware"]
    cut = image.crop([round(edge * image.width / view.width) for edge in np.add(box, (-2, 0, 2, -1))])
    lines = recognise(np.pad(np.asarray(cut), 20, constant_values=255), ONE_BLOCK)
    assert [word.text for line in lines for word in line] == ["Delaware"]
