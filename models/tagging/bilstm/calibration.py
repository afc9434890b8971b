"""Make a span's confidence the share of such spans that are right."""

from collections.abc import Sequence

import numpy as np

from models.tagging.crf_tagger import Calibration, logit
from models.tagging.interface import Example, Prediction
from models.tagging.logistic import fit_correction

PENALTY = 8.0
"""Holds the scaling near its starting point until there are some dozens of spans to go by."""


def calibrate(
    label: str, examples: Sequence[Example], predictions: Sequence[Prediction], start: Calibration
) -> Calibration:
    """Fit Platt scaling to uncalibrated predictions on held-out examples."""
    judged = [
        (logit(span.confidence), any(span[:3] == truth[:3] for truth in example.spans), example.weight)
        for example, prediction in zip(examples, predictions, strict=True)
        for span in prediction.spans
        if span.label == label and label not in example.unknown
    ]
    if not judged:
        return start
    logits, right, weights = np.array(judged).T
    features = np.column_stack([logits, np.ones_like(logits)])
    slope, intercept = start + fit_correction(features, right, weights, offsets=features @ start, penalty=PENALTY)
    # A slope at or below zero would rank doubtful spans above sure ones.
    return Calibration(max(0.1, float(slope)), float(intercept))
