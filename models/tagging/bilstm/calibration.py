"""Make a span's confidence the share of such spans that are right."""

from collections.abc import Sequence

import numpy as np

from models.tagging.crf_tagger import Calibration, logit
from models.tagging.interface import Example, Prediction
from models.tagging.logistic import fit_correction

PENALTY = 4.0
"""Holds the scaling near its starting point until there are some dozens of spans to go by."""
TYPICAL_LOGIT = 4.0
"""Scales the slope, so that the penalty holds it as firmly as the intercept."""
MOST_PER_GROUP = 5
"""A running header repeats one verdict on every page, so a group's spans count as this many at most."""


def calibrate(
    label: str, examples: Sequence[Example], predictions: Sequence[Prediction], start: Calibration
) -> Calibration:
    """Fit Platt scaling to uncalibrated predictions on held-out examples."""
    judged = [
        (logit(span.confidence), any(span[:3] == gold[:3] for gold in example.spans), example.weight, example.group)
        for example, prediction in zip(examples, predictions, strict=True)
        for span in prediction.spans
        if span.label == label and label not in example.unknown
    ]
    if not judged:
        return start
    logits, right, weights, groups = map(np.array, zip(*judged, strict=True))
    members = np.unique(groups, return_inverse=True)[1]
    weights = weights * np.minimum(1, MOST_PER_GROUP / np.bincount(members, weights))[members]
    features = np.column_stack([logits, np.ones_like(logits)])
    scales = np.array([1 / TYPICAL_LOGIT, 1])
    correction = fit_correction(features * scales, right, weights, offsets=features @ start, penalty=PENALTY)
    slope, intercept = start + correction * scales
    # A slope at or below zero would rank doubtful spans above sure ones.
    return Calibration(max(0.1, float(slope)), float(intercept))
