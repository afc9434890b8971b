"""Prepare a page's picture for Tesseract. Each step first measures whether this page needs it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from lexiscan.reading.lines import Matrix, compose, invert
from lexiscan.reading.ocr.dust import erase_dust, erase_rules
from lexiscan.reading.ocr.picture import MOST_WORKING_PIXELS, Grey, Picture
from lexiscan.reading.ocr.strikes import Strike, find_strikes
from lexiscan.reading.ocr.survey import Tones, measure_lettering, measure_tones

cv2.setNumThreads(1)  # pages run in parallel already

_BEST_LETTER_HEIGHT = 22  # pixels; larger costs time and reads no better
_LONGEST_SIDE = 30_000  # Tesseract refuses more than 32,767


@dataclass(frozen=True)
class Cleaned:
    """A page that is ready for Tesseract."""

    picture: Picture
    letter_height: float
    letters: int
    was_dusty: bool
    strikes: list[Strike]


def clean_page(picture: Picture, extra_turns: int = 0) -> Cleaned | None:
    """Return the page white, upright and at a size that Tesseract reads well, or None if it is blank."""
    if min(picture.grey.shape) < 8:
        return None
    grey = _flatten(picture.grey)
    tones = measure_tones(grey)
    if not (lettering := measure_lettering(grey, tones)):
        return None
    tones, to_display = replace(tones, ink=lettering.ink), picture.to_display
    for _ in range((lettering.quarter_turns + extra_turns) % 4):
        to_display = compose((0, 1, -1, 0, grey.shape[1], 0), to_display)
        grey = cv2.rotate(grey, cv2.ROTATE_90_COUNTERCLOCKWISE)
    dusted = erase_dust(grey, tones, lettering.height)
    grey = _stretch(grey if dusted is None else dusted, tones)
    scale = min(max(_BEST_LETTER_HEIGHT / lettering.height, 0.3), 3.0, math.sqrt(MOST_WORKING_PIXELS / grey.size))
    scale = min(1.0 if 0.6 < scale < 1.1 else scale, _LONGEST_SIDE / max(grey.shape))
    grey, to_level = _level(grey, lettering.skew, scale)
    height = lettering.height * scale
    picture = Picture(erase_rules(grey, height), compose(invert(to_level), to_display))
    return Cleaned(picture, height, lettering.count, dusted is not None, find_strikes(grey, height))


def is_blank(picture: Picture) -> bool:
    """Say whether a page without words shows nothing else either. Its edges may have punch holes and shadows."""
    height, width = picture.grey.shape
    if min(height, width) < 8:
        return True
    middle = _flatten(picture.grey)[height // 8 : -height // 8, width // 8 : -width // 8]
    tones = measure_tones(middle)
    _, _, stats, _ = cv2.connectedComponentsWithStats((middle < tones.level(0.45)).view(np.uint8))
    has_drawing = (stats[1:, 2:4].min(axis=1) > max(height, width) / 60).any()
    return tones.paper > 80 and tones.grain < 20 and not has_drawing


def _flatten(grey: Grey) -> Grey:
    """Divide out shadows and stains, where the paper is not one even shade."""
    height, width = grey.shape
    small = cv2.resize(grey, (max(width // 4, 1), max(height // 4, 1)), interpolation=cv2.INTER_AREA)
    darkest, usual, lightest = np.percentile(small[::2, ::2], (0.1, 50, 99.9))
    if usual < 100 and lightest - usual > 2 * (usual - darkest) and np.mean(small > usual + 40) < 0.2:
        grey, small = 255 - grey, 255 - small  # a negative
    elif bands := _dark_bands(small, usual):
        grey = grey.copy()
        for band in bands:
            _reverse(grey, 4 * band + 2, usual)
        small = cv2.resize(grey, small.shape[::-1], interpolation=cv2.INTER_AREA)
    span = max(max(small.shape) // 50, 3) | 1
    paper = cv2.morphologyEx(cv2.blur(small, (2, 2)), cv2.MORPH_CLOSE, np.ones((span, span), np.uint8))
    if np.ptp(np.percentile(paper[::4, ::4], (1, 99))) < 10:
        return grey
    paper = cv2.resize(cv2.blur(paper, (span, span)), (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.divide(grey, np.maximum(paper, 30), scale=235)


def _dark_bands(small: Grey, paper: float) -> list[Grey]:
    """Return the corners of each dark bar with light lettering on it, such as a table's heading."""
    dark = (small < 0.55 * paper).view(np.uint8)
    bands = []
    for outline in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (area := cv2.contourArea(outline)) < small.size / 1500:
            continue
        box, (x, y, width, height) = cv2.minAreaRect(outline), cv2.boundingRect(outline)
        is_bar = area > 0.85 * box[1][0] * box[1][1] and 6 < min(box[1]) < max(small.shape) / 12
        if is_bar and 0.65 < dark[y : y + height, x : x + width].sum() / (box[1][0] + 1) / (box[1][1] + 1) < 0.985:
            bands.append(cv2.boxPoints(box))
    return bands


def _reverse(grey: Grey, corners: Grey, paper: float) -> None:
    mask = cv2.fillConvexPoly(np.zeros_like(grey), corners.round().astype(np.int32), (1,))
    inside = mask.view(bool)
    ground = float(np.median(grey[inside]))
    lettering = np.clip((grey[inside] - ground) / max(paper - ground, 1), 0, 1)
    grey[inside] = paper * (1 - lettering)
    cv2.polylines(grey, [corners.round().astype(np.int32)], True, (paper,), 9)


def _stretch(grey: Grey, tones: Tones) -> Grey:
    """Make grainy paper white and faded ink black, keeping the grey edges that Tesseract reads shapes from."""
    if tones.paper > 245 and tones.grain < 3 and tones.ink < 60:
        return grey
    black, white = 0.7 * tones.ink, tones.paper - 1.5 * tones.grain
    table = np.clip((np.arange(256) - black) / max(white - black, 1), 0, 1)
    return cv2.LUT(grey, (255 * table).astype(np.uint8))


def _level(grey: Grey, skew: float, scale: float) -> tuple[Grey, Matrix]:
    """Turn and scale in one step, since each resampling blurs."""
    if abs(skew) < 0.12 and scale == 1:
        return grey, (1, 0, 0, 1, 0, 0)
    height, width = grey.shape
    turn = cv2.getRotationMatrix2D((0, 0), skew, scale)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0).round()
    size = np.ptp(corners, axis=0).astype(int) + 1
    if scale < 1:
        grey = cv2.GaussianBlur(grey, (0, 0), 0.4 / scale)
    level = cv2.warpAffine(grey, turn, (int(size[0]), int(size[1])), flags=cv2.INTER_CUBIC, borderValue=(255,))
    (a, c, e), (b, d, f) = turn.tolist()
    return level, (a, b, c, d, e, f)
