"""Precision, recall and F1 from a weighted sample, and the paired comparison of two models on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from models.tagging.interface import Example, Prediction
from models.text.spans import Span

Floats = NDArray[np.float64]
Verdict = Literal["better", "worse", "a label is worse", "misses more", "no clear difference", "too little evidence"]

Z = 1.96
RESAMPLES = 2000
ALL = "all"
LEAST_ENTITIES = 30
LEAST_LABEL_MARKS = 10
LEAST_GROUPS = 3
FEW_GROUPS = 5
"""Below this, resamples alone give too narrow an interval, and Student's t widens it."""
RECALL_SLACK = 0.05


def span_cores(text: str, spans: Iterable[Span], label: str) -> set[tuple[int, int]]:
    """A label's spans as they are scored: from the first letter or digit to the last.

    People differ on whether a closing full stop or a currency sign is inside a mark.
    """
    cores = set()
    for span in spans:
        if span.label == label:
            inside = [at for at in range(span.start, span.end) if text[at].isalnum()] or [span.start]
            cores.add((inside[0], inside[-1] + 1))
    return cores


@dataclass(frozen=True)
class WeightedSample:
    """Each example's weight is one over the probability that it was drawn."""

    examples: Sequence[Example]
    labels: Sequence[str]
    recall_target: float = 0
    """No gain in F1 makes up for a recall that falls below both this and the incumbent's."""

    @property
    def entities(self) -> int:
        return sum(len(example.spans) for example in self.examples)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        return np.unique([example.group for example in self.examples], return_inverse=True)[1]

    @cached_property
    def weights(self) -> Floats:
        return np.array([example.weight for example in self.examples])

    def count(self, predictions: Sequence[Prediction]) -> Floats:
        """Right, wrong and missed spans, by sentence and by label. The last label is the sum of the others."""
        counts = np.zeros((len(self.examples), len(self.labels) + 1, 3))
        for row, example, prediction in zip(counts, self.examples, predictions, strict=True):
            for column, label in enumerate(self.labels):
                if label not in example.unknown:
                    wanted = span_cores(example.sentence.text, example.spans, label)
                    said = span_cores(example.sentence.text, prediction.spans, label)
                    row[column] = len(wanted & said), len(said - wanted), len(wanted - said)
            row[-1] = row[:-1].sum(axis=0)
        return counts

    def quality(self, counts: Floats) -> dict[str, dict[str, Any]]:
        """By label, and under "all": each figure with its 95% interval, or None where it is undefined."""
        labels = enumerate([*self.labels, ALL])
        return {label: figures_of(counts[:, column], self.weights, self.groups) for column, label in labels}

    def compare(self, candidate: Floats, incumbent: Floats) -> dict[str, Any]:
        """The gain in F1, with a 95% interval from resampling whole groups of documents, and what follows from it.

        Under "labels" are the same for each label alone.
        """
        group_count = len(set(self.groups.tolist()))
        marks = (candidate[:, :, 0] + candidate[:, :, 2]).astype(int)
        gains = self._gains(candidate, incumbent, group_count) if group_count else []
        labels = {}
        for label, gain, in_label in zip(self.labels, gains, marks.T, strict=False):
            enough = in_label.sum() >= LEAST_LABEL_MARKS and len(set(self.groups[in_label > 0])) >= LEAST_GROUPS
            labels[label] = {"verdict": _verdict(gain) if enough else "too little evidence", "gain": gain}
        if marks[:, -1].sum() < LEAST_ENTITIES or group_count < LEAST_GROUPS:
            return {"verdict": "too little evidence", "gain": None, "worse_labels": [], "labels": labels}

        def recall(counts: Floats) -> float:
            right, _, missed = self.weights @ counts[:, -1]
            return float(right / (right + missed))

        worse = [label for label, gain in zip(self.labels, gains, strict=False) if gain["high"] < 0]
        verdict = _verdict(gains[-1])
        if verdict != "worse" and worse:
            verdict = "a label is worse"
        elif verdict != "worse" and recall(candidate) < min(recall(incumbent), self.recall_target) - RECALL_SLACK:
            verdict = "misses more"
        return {"verdict": verdict, "gain": gains[-1], "worse_labels": worse, "labels": labels}

    def _gains(self, candidate: Floats, incumbent: Floats, group_count: int) -> list[dict[str, float]]:
        """By label, and last for all of them."""
        from scipy.special import stdtrit

        even = np.full(group_count, 1 / group_count)
        resamples = np.random.default_rng(0).multinomial(group_count, even, RESAMPLES)
        times = np.vstack([np.ones(group_count), resamples])

        def f1(counts: Floats) -> Floats:
            by_group = np.zeros((group_count, *counts.shape[1:]))
            np.add.at(by_group, self.groups, counts * self.weights[:, None, None])
            right, wrong, missed = np.tensordot(times, by_group, 1).transpose(2, 0, 1)
            # With nothing to find and nothing said, there is no mistake.
            return np.divide(2 * right, total := 2 * right + wrong + missed, np.ones_like(right), where=total > 0)

        gains = f1(candidate) - f1(incumbent)
        value = gains[0]
        low, high = np.quantile(gains[1:], [0.025, 0.975], axis=0)
        if group_count == 1:
            low, high = np.full_like(value, -1), np.full_like(value, 1)
        elif group_count < FEW_GROUPS:
            reach = stdtrit(group_count - 1, 0.975) * gains[1:].std(axis=0) * np.sqrt(group_count / (group_count - 1))
            low, high = np.minimum(low, value - reach).clip(-1), np.maximum(high, value + reach).clip(max=1)
        return [
            {"value": float(v), "low": float(lo), "high": float(hi)} for v, lo, hi in zip(value, low, high, strict=True)
        ]


def figures_of(counts: Floats, weights: Floats, groups: NDArray[np.intp]) -> dict[str, Any]:
    """Precision, recall and F1 with their 95% intervals, from rows of right, wrong and missed counts."""
    right, wrong, missed = counts.T
    # F1 rises with the share of right spans among all three kinds, so that share's interval carries over.
    share = _proportion(right, right + wrong + missed, weights, groups)
    return {
        "precision": _proportion(right, right + wrong, weights, groups),
        "recall": _proportion(right, right + missed, weights, groups),
        "f1": share and {name: 2 * value / (1 + value) for name, value in share.items()},
        "entities": int((right + missed).sum()),
    }


def _verdict(gain: dict[str, float]) -> Verdict:
    return "worse" if gain["high"] < 0 else "better" if gain["low"] > 0 else "no clear difference"


def with_total(counts: Floats) -> Floats:
    """Add to counts by label the last column, their sum, that `WeightedSample.count` gives."""
    return np.concatenate([counts, counts.sum(axis=1, keepdims=True)], axis=1)


def without_bare_figures(quality: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Leave out the figures of labels with a handful of marks, which would mislead even with their intervals."""
    blank = dict.fromkeys(("precision", "recall", "f1"))
    return {label: of if of["entities"] >= LEAST_LABEL_MARKS else of | blank for label, of in quality.items()}


def _proportion(hits: Floats, trials: Floats, weights: Floats, groups: NDArray[np.intp]) -> dict[str, float] | None:
    """Korn and Graubard's interval (1998): exact binomial, on a size shrunk for unequal weights and clustering."""
    from scipy.special import betaincinv, stdtrit

    total = weights @ trials
    if not total:
        return None
    value = float(weights @ hits / total)
    size = float(total**2 / (weights**2 @ trials))
    residuals = np.bincount(groups, weights * (hits - value * trials))[np.bincount(groups, trials) > 0] / total
    if len(residuals) > 1 and (variance := residuals @ residuals * len(residuals) / (len(residuals) - 1)) > 1e-12:
        # A variance from few documents is itself unsure.
        size = min(size, float(value * (1 - value) / variance * (Z / stdtrit(len(residuals) - 1, 0.975)) ** 2))
    right, wrong = value * size, max(0.0, 1 - value) * size
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return {"value": value, "low": float(low), "high": float(high)}
