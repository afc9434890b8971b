"""Decide, page by page, whether a PDF's text layer can stand for what the page shows."""

import re
from collections import defaultdict
from itertools import pairwise

import pymupdf

from lexiscan.reading.cues import word_set
from lexiscan.reading.lines import Box, PageLayout, TextRow, transform
from lexiscan.reading.ocr.gain import looks_like_print

_FEW_LETTERS = 300
_FEWEST_PICTURE_PIXELS = 60_000
_SMALLEST_PICTURE = 0.04  # of the page; logos and signatures are smaller
_TYPED_OVER = 0.15  # of a picture's area; more text than this on top of it is no mere stamp
_COMMON_WORD = re.compile(
    r"(?i) (?:the|of|and|to|or|in|any|by|for|this|that|shall|with|is|be|not|such|will|under|from|are|all) "
)
_UNMAPPED = re.compile("[\ufffd•]")
_WORD = re.compile(r"[^\W\d_]{3,}")
# File names, references and addresses are spelled like no language.
_CODE = re.compile(r"(?<!\S)(?=\S{0,40}(?:\d[a-z]{0,9}\d|[a-z][.@][a-z]))\S+")
# Figures, leaders and rules are fine; a hail of other symbols is not.
_ODD_SYMBOL = re.compile(r"[^\w\s.,:;$€£%()\[\]*/=+|☐☑☒•–—-]")
# The letter pairs that make up about nine tenths of English, and most of its European neighbours.
_USUAL_PAIRS = word_set(
    "ab ac ad ag ai al am an ap ar as at au av ay ba be bi bl bo br bu by ca cc ce ch ci ck cl co cr ct cu da de di "
    "do ds du ea ec ed ee ef eg ei el em en ep er es et ev ex fa fe ff fi fo fr fu ga ge gh gi gn go gr ha he hi ho "
    "ht ia ic id ie if ig il im in io ir is it iv ke la ld le li ll lo ls lt lu ly ma mb me mi mm mo mp na nc nd ne "
    "nf ng ni nn no ns nt nu ny oc od of ol om on oo op or os ot ou ov ow oy pa pe pi pl po pp pr pu qu ra rc rd re "
    "rg ri rm rn ro rr rs rt ru ry sa sc se sh si so sp ss st su ta te th ti to tr ts tt tu ty ua ub uc ud ue ui ul "
    "um un ur us ut va ve vi wa we wh wi wo ye yo"
)


def has_pictures(page: pymupdf.Page) -> bool:
    """Say whether the page lists pictures that are large enough to hold words."""
    return sum(image[2] * image[3] for image in page.get_images()) >= _FEWEST_PICTURE_PIXELS


def shows_more_than_text(page: pymupdf.Page, layout: PageLayout, pictured: bool) -> bool:
    """Say whether the page may show words that are not in its text layer: a scan, or letters drawn as shapes."""
    letters = sum([len(row.text) for row in layout.rows])
    if letters >= _FEW_LETTERS and not pictured:
        return False
    if letters < _FEW_LETTERS and _has_outlined_letters(page):
        return True
    turn, whole = page.rotation_matrix, page.rect
    pictures = [pymupdf.Rect(info["bbox"]) * turn & whole for info in page.get_image_info()]
    area = sum(picture.get_area() for picture in pictures)
    if area < _SMALLEST_PICTURE * whole.get_area():
        return False
    pictures = sorted(pictures, key=pymupdf.Rect.get_area)[-200:]
    lines = [transform((c.x0, c.y0, c.x1, c.y1), layout.to_display) for row in layout.rows for c in row.cells]
    boxes = [tuple(picture) for picture in pictures]
    if sum(_overlap(line, box) for line in lines for box in boxes) >= _TYPED_OVER * area:
        return False
    if not letters or area > 0.5 * whole.get_area() or len(pictures) > 8:
        return True
    large = [picture for picture in pictures if picture.get_area() > _SMALLEST_PICTURE * whole.get_area() / 2]
    return any(_shows_print(page, picture) for picture in large)


def _has_outlined_letters(page: pymupdf.Page) -> bool:
    fills = (path for path in page.get_cdrawings() if "f" in path["type"])
    return sum(item[0] == "c" for path in fills for item in path["items"]) > 60


def _shows_print(page: pymupdf.Page, picture: pymupdf.Rect) -> bool:
    scale = min(1.2, 800 / max(picture.width, picture.height))
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=picture, colorspace=pymupdf.csGRAY)
    return looks_like_print(pixmap.samples, pixmap.stride)


def _overlap(a: Box, b: Box) -> float:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def looks_garbled(rows: list[TextRow]) -> bool:
    """Say whether the page, or a passage in a font of its own, reads like no language. OCR then has the last word."""
    passages: dict[int, str] = defaultdict(str)
    sound = 0
    for row in rows:
        if " the " in row.text or _COMMON_WORD.search(row.text):
            sound += 1
        else:
            passages[sound] += " " + row.text
    return any(len(passage) > (60 if sound else 15) and _is_gibberish(passage[:2000]) for passage in passages.values())


def _is_another_language(text: str) -> bool:
    """Spare the pages of a Polish or Russian contract the OCR that would only confirm them."""
    from lexiscan.values.language import detect_language

    found = detect_language(text)
    return found is not None and found[0] != "en" and found[1] > 0.9


def _is_gibberish(text: str) -> bool:
    if len(_UNMAPPED.findall(text)) > 0.3 * len(text):
        return True
    words = _WORD.findall(_CODE.sub(" ", text.lower()))
    latin = [word for word in words if word[0] < "\u0370"]
    pairs = [a + b for word in (latin if len(latin) > len(words) / 2 else words) for a, b in pairwise(word)]
    if len(pairs) >= 12 and len(pairs) > 0.25 * len(text):
        return sum(pair in _USUAL_PAIRS for pair in pairs) < 0.6 * len(pairs) and not _is_another_language(text)
    return len(_ODD_SYMBOL.findall(text)) > 0.25 * len(text)
