"""Erase what is not text: dust and ruled lines."""

import cv2
import numpy as np

from lexiscan.reading.ocr.picture import Grey
from lexiscan.reading.ocr.survey import Tones, count_within

_FEWEST_SPECKS = 40
_FINE_PRINT = 16  # pixels to a capital; below this, strokes are faint and dots are as small as dust


def erase_dust(grey: Grey, tones: Tones, letter_height: float) -> Grey | None:
    """Erase dust, whose size is learned from marks far from any letter. Return None for a page without any."""
    fine_print = letter_height < _FINE_PRINT
    marks = (grey < tones.level(0.34 if fine_print else 0.42)).view(np.uint8)
    count, labels, stats, middles = cv2.connectedComponentsWithStats(marks, connectivity=8)
    ys, xs = np.nonzero(marks)
    owners = labels[ys, xs]
    weight = np.bincount(owners, tones.paper - grey[ys, xs], count)
    small = stats[:, 2:4].max(axis=1) < 0.5 * letter_height
    letters = np.zeros_like(marks)
    letters[ys, xs] = ~small[owners]
    totals = cv2.integral(letters)

    def letters_in(left: float, top: float, right: float, bottom: float) -> Grey:
        """Say for each mark whether a letter reaches into this box around it, given in letter heights."""
        x, y = middles.T
        h = letter_height
        return count_within(totals, x + left * h, y + top * h, x + right * h, y + bottom * h) > 0

    middles[0] = 0  # the background's may be undefined
    lonely = small & ~letters_in(-1.2, -0.7, 1.2, 0.7)
    specks = weight[lonely]
    # Dotted leaders are lonely too, but stand in a few rows.
    if len(specks) < _FEWEST_SPECKS or len(np.unique(middles[lonely, 1] // 4)) < min(len(specks) ** 0.7, 100):
        return None
    usual, heavy = np.percentile(specks, (50, 95))
    # A full stop or the dot of an i may weigh no more than dust, and is known only by its place.
    is_stop = (
        letters_in(-0.55, -0.3, 0, 0)
        & ~letters_in(0.05, -0.6, 0.45, -0.1)
        & (weight > (0.5 if fine_print else 1.2) * usual)
    )
    is_dot = letters_in(-0.08, 0.1, 0.08, 0.4) & ~letters_in(-0.15, -0.1, 0.15, 0.05)
    # So may a quotation mark in fine print. Where dust is rare, a mark within a line is more likely to be text.
    is_rare = fine_print and len(specks) * letter_height**2 < 0.08 * grey.size
    in_line = letters_in(-0.9, -0.1, 0.9, 0.25) & is_rare
    dust = small & (weight <= 1.15 * heavy) & ~(is_stop | is_dot | in_line)
    dust |= small & (weight < 4 * heavy) & ~letters_in(-2, -0.6, 2, 0.6)
    kept = np.zeros_like(marks)
    kept[ys, xs] = ~dust[owners]
    # Thin strokes are fainter than the marks found above, so keep what lies close around them.
    reach = 2 * max(round(0.22 * letter_height), 1) + 1
    halo = cv2.dilate(kept, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
    erased = cv2.dilate(marks - kept, np.ones((3, 3), np.uint8)) > kept
    return np.where(halo > erased, grey, np.uint8(tones.paper))


def erase_rules(grey: Grey, letter_height: float) -> Grey:
    """Erase underlines, rows of dashes and table borders, which Tesseract would read as letters."""

    def bar(across: float, down: float) -> Grey:
        return np.ones((int(down * letter_height) | 1, int(across * letter_height) | 1), np.uint8)

    ink = (grey < 200).view(np.uint8)
    stems = cv2.morphologyEx(ink, cv2.MORPH_OPEN, bar(0, 0.36))
    dashes = cv2.morphologyEx(cv2.subtract(ink, cv2.dilate(stems, bar(0.5, 0))), cv2.MORPH_CLOSE, bar(0.3, 0))
    level = cv2.max(*(cv2.erode(marks, bar(3.5, 0), borderValue=(0,)) for marks in (ink, dashes)))
    if cv2.hasNonZero(level):
        grey = np.where(cv2.dilate(level, bar(3.7, 0.2)) > stems, np.uint8(255), grey)
    upright = cv2.erode(ink, bar(0, 3.5), borderValue=(0,))
    if cv2.hasNonZero(upright):
        crossing = cv2.morphologyEx(ink, cv2.MORPH_OPEN, bar(0.36, 0))
        grey = np.where(cv2.dilate(upright, bar(0.2, 3.5)) > crossing, np.uint8(255), grey)
    return grey
