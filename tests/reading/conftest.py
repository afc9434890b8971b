"""Makers of small PDFs and scans. Nothing here is a real contract."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

CLAUSES = (
    "This Supply Agreement is made on 14 March 2021 between Harrow & Finchley LLC and Dunmarrow Limited. "
    "The Buyer shall pay the Supplier a fee of $12,500.00 within thirty days of each delivery of the goods. "
    "Either party may terminate this Agreement by giving the other party sixty days of notice in writing. "
    "This Agreement shall be governed by the laws of the State of Delaware."
)


class Maker:
    clauses = CLAUSES

    def page(self, *items, pdf=None, size=(595, 842)):
        """Add a page. An item is (x, y, text) for lines as they are, or (x0, y0, x1, y1, text) for wrapped text."""
        page = (pymupdf.open() if pdf is None else pdf).new_page(width=size[0], height=size[1])
        for *place, text in items:
            if len(place) == 2:
                page.insert_text(place, text, fontsize=11, lineheight=1.3)
            else:
                assert page.insert_textbox(place, text, fontsize=11, lineheight=1.3) >= 0
        return page

    def pdf(self, *pages):
        pdf = pymupdf.open()
        for items in pages:
            self.page(*items, pdf=pdf)
        return pdf.tobytes()

    def prose(self):
        return self.page((72, 90, 520, 400, CLAUSES))

    def picture(self, page=None, dpi=200):
        pixmap = (page or self.prose()).get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
        return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)

    def saved(self, image, kind="PNG", **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        return file.getvalue()

    def scan(self, image=None, pdf=None, dpi=200):
        image = image or self.picture()
        page = self.page(pdf=pdf, size=(image.width * 72 / dpi, image.height * 72 / dpi))
        page.insert_image(page.rect, stream=self.saved(image, "JPEG", quality=80))
        return page

    def aged(self, image):
        """Skew, fade, shade, dust and grain."""
        random = np.random.default_rng(1)
        levels = np.asarray(image.rotate(2.5, Image.Resampling.BICUBIC, fillcolor=255), float)
        levels[random.random(levels.shape) < 0.001] = 0
        levels = (60 + levels * 0.75) * np.linspace(1, 0.55, image.width) + random.normal(0, 7, levels.shape)
        return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="session")
def make():
    return Maker()
