"""Measure a page's picture: its paper and ink, the size of its letters, and which way its lines run."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lexiscan.reading.ocr.picture import Grey

_MOST_SKEW = 15  # degrees either side of level or upright
_GUTTER_HEIGHT = 28  # quarters of a letter's height


@dataclass(frozen=True)
class Tones:
    """Grey levels, from 0 for black."""

    paper: float
    grain: float
    ink: float

    def level(self, share: float) -> float:
        """Return the level so far from paper towards ink, and in any case clear of the paper's grain."""
        return self.paper - max(share * (self.paper - self.ink), 3 * self.grain, 20)


@dataclass(frozen=True)
class Lettering:
    height: float  # of a capital, in pixels
    quarter_turns: int  # anticlockwise, to stand the page upright
    skew: float  # degrees anticlockwise, to level it after that
    count: int
    ink: float  # of the letters alone, where dust may be paler


def measure_tones(grey: Grey) -> Tones:
    """Measure paper and ink. Ink is taken among the marks alone: Otsu's method would split a blank page's grain."""
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().cumsum(dtype=np.float64)
    low, paper, high = np.searchsorted(counts, np.array([0.35, 0.55, 0.85]) * counts[-1]).tolist()
    grain = (high - low) / 1.4
    marks = counts[: max(int(paper - max(4 * grain, 30)), 1)]
    return Tones(paper, grain, float(np.searchsorted(marks, 0.15 * marks[-1])))


def measure_lettering(grey: Grey, tones: Tones) -> Lettering | None:
    """Measure the size and direction of the letters. Return None if nothing on the page is the size of one."""
    _, labels, stats, middles = cv2.connectedComponentsWithStats((grey < tones.level(0.45)).view(np.uint8))
    shorter, longer, area = stats[:, 2:4].min(axis=1), stats[:, 2:4].max(axis=1), stats[:, cv2.CC_STAT_AREA]
    is_letter = (longer >= max(max(grey.shape) / 330, 5)) & (shorter >= 2) & (area > 9) & (longer < 12 * shorter)
    is_letter[0] = False  # the paper
    is_letter[is_letter] = _in_company(middles[is_letter], 2 * longer[is_letter], grey.shape)
    x, y, width, height = stats[is_letter, :4].T.astype(float)
    if not len(x):
        return None
    size = float(np.median(shorter[is_letter]))
    ink = float(np.percentile(grey[::2, ::2][is_letter[labels[::2, ::2]]], 20) if len(x) >= 8 else tones.ink)
    angle = _line_angle(x + width / 2, y + height / 2, size) if len(x) >= 8 else 0.0
    if sideways := angle > 45:
        x, y, width, height = y, -(x + width), height, width
        angle -= 90
    # More letters share a baseline than a top, which tells a page from the same page upside down.
    tops, bottoms = (_bunching(x + width / 2, edge, angle, 0.3 * size) for edge in (y, y + height))
    upside_down = len(x) >= 30 and tops > 1.15 * bottoms
    return Lettering(float(np.percentile(height, 75)), sideways + 2 * upside_down, angle, len(x), ink)


def _in_company(middles: Grey, reach: Grey, shape: tuple[int, ...]) -> Grey:
    """Say which marks have two others within reach. Letters stand in words; a clump of dust stands alone."""
    grid = np.zeros((shape[0] // 4 + 1, shape[1] // 4 + 1), np.uint8)
    x, y = middles.T / 4
    grid[y.astype(int), x.astype(int)] = 1
    return count_within(cv2.integral(grid), x - reach / 4, y - reach / 4, x + reach / 4, y + reach / 4) > 2


def count_within(totals: Grey, left: Grey, top: Grey, right: Grey, bottom: Grey) -> Grey:
    """Sum many boxes of a picture at once, given its integral image."""
    x0, x1 = (np.clip(side, 0, totals.shape[1] - 1).round().astype(int) for side in (left, right))
    y0, y1 = (np.clip(side, 0, totals.shape[0] - 1).round().astype(int) for side in (top, bottom))
    return totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0]


def _line_angle(x: Grey, y: Grey, size: float) -> float:
    """Return the direction along which the letters bunch most tightly."""
    step = len(x) // 4000 + 1
    x, y = x[::step], y[::step]
    tilts = sorted(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5).tolist(), key=abs)
    # Typewritten letters line up downwards too, so a sideways page has to win clearly.
    rough = max(
        (base + tilt for base in (0, 90) for tilt in tilts),
        key=lambda angle: _bunching(x, y, angle, size) * (0.7 if angle > 45 else 1),
    )
    return float(max((rough + tilt / 10 for tilt in tilts[:21]), key=lambda angle: _bunching(x, y, angle, 0.7 * size)))


def _bunching(x: Grey, y: Grey, angle: float, band: float) -> float:
    across = (y * math.cos(math.radians(angle)) - x * math.sin(math.radians(angle))) / band
    counts = np.convolve(np.bincount(((across - across.min()) * 3).astype(int)), (1, 2, 3, 2, 1))
    return float(np.square(np.diff(counts)).sum())


def has_columns_or_pictures(grey: Grey, letter_height: float) -> bool:
    """Say whether a cleaned page is more than lines that can be read from one side to the other."""
    cell = letter_height / 4
    size = max(int(grey.shape[1] / cell), 1), max(int(grey.shape[0] / cell), 1)
    ink = (cv2.resize(grey, size, interpolation=cv2.INTER_AREA) < 215).view(np.uint8)
    _, _, marks, _ = cv2.connectedComponentsWithStats(ink)
    if (marks[1:, 2:4].min(axis=1) > 40).any():
        return True
    # A gutter: a strip of paper some lines tall, with dense text close by on both sides.
    strip = cv2.erode(1 - ink, np.ones((_GUTTER_HEIGHT, 3), np.uint8)).view(bool)
    dense = cv2.blur(255 * ink, (40, _GUTTER_HEIGHT)) > 64
    return any((strip[:, reach:-reach] & dense[:, : -2 * reach] & dense[:, 2 * reach :]).any() for reach in (24, 36))


def count_letters(grey: Grey, letter_height: float) -> int:
    """Count the marks of a cleaned page that are shaped like letters."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((grey[::2, ::2] < 128).view(np.uint8))
    width, height = 2 * stats[1:, 2:4].T
    return int(((height > 0.55 * letter_height) & (height < 5 * letter_height) & (width > 0.2 * height)).sum())
