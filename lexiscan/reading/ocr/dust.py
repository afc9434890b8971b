"""Erase what is not text: dust and ruled lines."""

import cv2
import numpy as np

from lexiscan.reading.ocr.picture import Grey
from lexiscan.reading.ocr.survey import Tones

P = dict(target=22.0, speck=1.15, sharp=0.0, gamma=1.0, white=1.5, blur=0.0, core=0.34, halo=1, black=0.7, keep=0.0, rules=1, hy=0.45)
_FEWEST_SPECKS = 40


def erase_dust(grey: Grey, tones: Tones, letter_height: float) -> Grey | None:
    """Return None for a page without dust. Its size on this page is learned from marks far from any letter."""
    marks = (grey < tones.level(P["core"])).view(np.uint8)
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
        x0, x1 = (np.clip(middles[:, 0] + side * letter_height, 0, marks.shape[1]).round().astype(int) for side in (left, right))
        y0, y1 = (np.clip(middles[:, 1] + side * letter_height, 0, marks.shape[0]).round().astype(int) for side in (top, bottom))
        return totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0] > 0

    middles[0] = 0  # the background's may be undefined
    lonely = small & ~letters_in(-1.2, -0.7, 1.2, 0.7)
    specks = weight[lonely]
    # Dotted leaders are lonely too, but stand in a few rows.
    if len(specks) < _FEWEST_SPECKS or len(np.unique(middles[lonely, 1] // 4)) < len(specks) ** 0.7:
        return None
    usual, heavy = np.percentile(specks, (50, 95))
    follows_letter = letters_in(-0.55, -0.3, 0, 0) & ~letters_in(0.1, -0.6, 0.35, -0.2)
    is_stop = follows_letter & ~letters_in(-0.5, 0.25, 0, 0.4) & ~letters_in(0.1, -0.6, 0.8, -0.2) | follows_letter & (weight > heavy)
    is_dot = letters_in(-0.08, 0.1, 0.08, 0.4) & ~letters_in(-0.3, -0.1, 0.3, 0.05)
    could_be_text = (is_stop | is_dot) & (weight > P["keep"] * usual)
    dust = small & (weight <= P["speck"] * heavy) & ~could_be_text
    dust |= small & (weight < 4 * heavy) & ~letters_in(-2, -0.6, 2, 0.6)
    kept = np.zeros_like(marks)
    kept[ys, xs] = ~dust[owners]
    # Thin strokes are fainter than the marks found above, so keep what lies close around them.
    reach = 2 * max(round(P["hy"] * letter_height / 2), 1) + 1
    halo = cv2.dilate(kept, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
    halo &= ~(cv2.dilate(marks - kept, np.ones((3, 3), np.uint8)) & ~kept)
    return np.where(halo.view(bool), grey, np.uint8(tones.paper))


def erase_rules(grey: Grey, letter_height: float) -> Grey:
    """Erase underlines, blanks to fill in and table borders, which Tesseract would read as letters."""
    ink = (grey < 200).view(np.uint8)
    long, thick = int(3.5 * letter_height) | 1, int(0.36 * letter_height) | 1
    for along, across in (((1, long), (thick, 1)), ((long, 1), (1, thick))):
        lines = cv2.erode(ink, np.ones(along, np.uint8), borderValue=(0,))
        if cv2.hasNonZero(lines):
            lines = cv2.dilate(lines, np.ones(np.maximum(along, 5), np.uint8))
            strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(across, np.uint8))
            grey = np.where(lines > strokes, np.uint8(255), grey)
    return grey
