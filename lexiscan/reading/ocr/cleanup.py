"""Prepare a page's picture for Tesseract. Each step first measures whether this page needs it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lexiscan.reading.layout.lines import Matrix, compose, invert
from lexiscan.reading.ocr.picture import MOST_WORKING_PIXELS, Grey, Picture

cv2.setNumThreads(1)  # pages run in parallel already

P = dict(target=24.0, speck=1.0, sharp=0.0, gamma=1.0, rules=1, white=2.0, blur=0.0)


@dataclass
class Cleaned:
    picture: Picture
    letter_height: float
    letters: int
    # The letters' middles, as x and y in the picture.
    points: Grey


def clean_page(picture: Picture) -> Cleaned | None:
    """Return the page white, level and at a size that Tesseract reads well, or None if it is blank."""
    grey = _flatten(picture.grey)
    paper, noise = _paper(grey)
    threshold = _ink_threshold(grey, paper, noise)
    _, labels, stats, middles = cv2.connectedComponentsWithStats((grey < threshold).view(np.uint8), connectivity=8)
    stats, middles = stats[1:], middles[1:]
    letters = _letter_like(stats, grey.shape)
    if not letters.any():
        return None
    angle = _text_angle(middles[letters], float(np.median(stats[letters, 2:4].min(axis=1))))
    across = cv2.CC_STAT_HEIGHT if abs(angle) < 45 else cv2.CC_STAT_WIDTH
    height = float(np.percentile(stats[letters, across], 75))
    grey = _despeckle(grey, paper, noise, threshold, height)
    grey = _stretch(grey, paper, noise, threshold)
    scale = min(P["target"] / height, 3.0, math.sqrt(MOST_WORKING_PIXELS / grey.size))
    if 0.6 < scale < 1.1:
        scale = 1.0
    level, to_level = _level(grey, angle, scale)
    a, b, c, d, e, f = to_level
    points = middles[letters] @ np.array([[a, b], [c, d]]) + (e, f)
    to_display = compose(invert(to_level), picture.to_display)
    return Cleaned(Picture(level, to_display), height * scale, int(letters.sum()), points)


def _flatten(grey: Grey) -> Grey:
    """Divide out shadows and stains, where the paper is not one even shade."""
    height, width = grey.shape
    small = cv2.resize(grey, (max(width // 4, 1), max(height // 4, 1)), interpolation=cv2.INTER_AREA)
    if np.median(small) < 100 and np.percentile(small, 99.5) - np.median(small) > 2 * (np.median(small) - small.min()):
        grey, small = 255 - grey, 255 - small  # a negative
    span = max(max(small.shape) // 50, 3) | 1
    paper = cv2.morphologyEx(cv2.blur(small, (2, 2)), cv2.MORPH_CLOSE, np.ones((span, span), np.uint8))
    paper = cv2.blur(paper, (span, span))
    darkest, lightest = np.percentile(paper[::4, ::4], (1, 99))
    if lightest - darkest < 10:
        return grey
    paper = cv2.resize(np.maximum(paper, 30), (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.divide(grey, paper, scale=235)


def _histogram(grey: Grey) -> Grey:
    return cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()


def _paper(grey: Grey) -> tuple[float, float]:
    """Return the paper's grey level and the standard deviation of its grain."""
    counts = _histogram(grey).cumsum()
    low, middle, high = np.searchsorted(counts, np.array([0.35, 0.55, 0.85]) * counts[-1])
    return float(middle), float(high - low) / 1.4


def _ink_threshold(grey: Grey, paper: float, noise: float) -> float:
    """Halfway between paper and ink. Otsu's method would split the grain of a nearly blank page instead."""
    marks = _histogram(grey)[: max(int(paper - max(4 * noise, 30)), 1)].cumsum()
    ink = float(np.searchsorted(marks, 0.15 * marks[-1]))
    return min(paper - 0.45 * (paper - ink), paper - max(4 * noise, 30)) if marks[-1] else 0


def _letter_like(stats: Grey, shape: tuple[int, ...]) -> Grey:
    sides, area = stats[:, 2:4], stats[:, cv2.CC_STAT_AREA]
    least = max(max(shape) / 330, 4)
    return (sides.max(axis=1) >= least) & (sides.min(axis=1) >= 2) & (sides.max(axis=1) < max(shape) / 8) & (area > 9)


def _text_angle(points: Grey, size: float) -> float:
    """Return the direction of the lines, in degrees: the one along which the letters bunch most tightly."""
    if len(points) < 8:
        return 0.0
    points = points[:: len(points) // 4000 + 1]

    def bunching(angle: float, band: float) -> float:
        radians = math.radians(angle)
        across = (points[:, 1] * math.cos(radians) - points[:, 0] * math.sin(radians)) / band
        counts = np.convolve(np.bincount(((across - across.min()) * 3).astype(int)), (1, 2, 3, 2, 1))
        return float(np.square(np.diff(counts)).sum())

    best = max((base + step / 2 for base in (0, 90) for step in range(-30, 31)), key=lambda a: bunching(a, size))
    return max((best + step / 20 for step in sorted(range(-10, 11), key=abs)), key=lambda a: bunching(a, size * 0.7))


def _despeckle(grey: Grey, paper: float, noise: float, threshold: float, height: float) -> Grey:
    """Erase dust. What dust looks like on this page is learned from the marks that lie far from any letter."""
    faint = paper - max(0.6 * (paper - threshold), 3 * noise)
    marks = (grey < faint).view(np.uint8)
    count, labels, stats, middles = cv2.connectedComponentsWithStats(marks, connectivity=8)
    inked = marks.view(bool)
    owners = labels[inked]
    weight = np.bincount(owners, paper - grey[inked], count)
    small = stats[:, 2:4].max(axis=1) < 0.45 * height
    cell = max(int(height / 2), 1)
    ys, xs = np.nonzero(inked)
    near = np.zeros((grey.shape[0] // cell + 1, grey.shape[1] // cell + 1), np.uint8)
    big = ~small[owners]
    near[ys[big] // cell, xs[big] // cell] = 1
    near = cv2.dilate(near, np.ones((3, 3), np.uint8))
    lonely = small & (near[middles[:, 1].astype(int) // cell, middles[:, 0].astype(int) // cell] == 0)
    if lonely.sum() < 40:
        return grey
    dust = small & (weight <= P["speck"] * np.percentile(weight[lonely], 95))
    dust &= weight < np.median(weight[~small]) / 5  # or dotted leaders would teach it that full stops are dust
    dust |= lonely & (weight < 3 * np.median(weight[lonely]))
    erased = np.zeros_like(marks)
    erased[ys[dust[owners]], xs[dust[owners]]] = 1
    erased = cv2.dilate(erased, np.ones((3, 3), np.uint8)) > marks - erased
    return np.where(erased, np.uint8(paper), grey)


def _stretch(grey: Grey, paper: float, noise: float, threshold: float) -> Grey:
    """Make grainy paper white and faded ink black, keeping the grey edges that Tesseract reads shapes from."""
    ink = max(paper - (paper - threshold) / 0.45, 0)
    if paper > 245 and noise < 3 and ink < 60:
        return grey
    if P["blur"]:
        grey = cv2.GaussianBlur(grey, (0, 0), P["blur"])
    if P["sharp"]:
        grey = cv2.addWeighted(grey, 1 + P["sharp"], cv2.GaussianBlur(grey, (0, 0), 1.3), -P["sharp"], 0)
    white = paper - P["white"] * noise
    table = np.clip((np.arange(256) - ink * 0.7) / (white - ink * 0.7), 0, 1) ** P["gamma"]
    return cv2.LUT(grey, (255 * table).astype(np.uint8))


def _level(grey: Grey, angle: float, scale: float) -> tuple[Grey, Matrix]:
    """Turn and scale in one step, since each resampling blurs."""
    if abs(angle - round(angle / 90) * 90) < 0.12:
        angle = round(angle / 90) * 90
    if not angle and scale == 1:
        return grey, (1, 0, 0, 1, 0, 0)
    height, width = grey.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, scale)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0).round()
    size = np.ptp(corners, axis=0).round().astype(int)
    if scale < 1:
        grey = cv2.GaussianBlur(grey, (0, 0), 0.4 / scale)
    level = cv2.warpAffine(grey, turn, (int(size[0]), int(size[1])), flags=cv2.INTER_CUBIC, borderValue=(255,))
    (a, c, e), (b, d, f) = turn.tolist()
    return level, (a, b, c, d, e, f)
