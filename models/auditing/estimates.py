"""Precision, recall and F1 from a weighted sample, and the paired comparison of two models on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
LEAST_GROUPS = 5
RECALL_SLACK = 0.05


def _cores(text: str, spans: Iterable[Span], label: str) -> set[tuple[int, int]]:
    """People differ on whether a closing full stop or a currency sign is inside a mark, so those are not scored."""
    cores = set()
    for span in spans:
        if span.label == label:
            inside = [at for at in range(span.start, span.end) if text[at].isalnum()] or [span.start]
            cores.add((inside[0], inside[-1]))
    return cores


@dataclass(frozen=True)
class AuditSample:
    """Each example's weight is one over the probability that it was drawn."""

    examples: Sequence[Example]
    labels: Sequence[str]
    recall_target: float = 0
    """No gain in F1 makes up for a recall that falls below both this and the incumbent's."""

    @property
    def entities(self) -> int:
        return sum(len(example.spans) for example in self.examples)

    @property
    def groups(self) -> NDArray[np.intp]:
        return np.unique([example.group for example in self.examples], return_inverse=True)[1]

    @property
    def weights(self) -> Floats:
        return np.array([example.weight for example in self.examples])

    def count(self, predictions: Sequence[Prediction]) -> Floats:
        """Right, wrong and missed spans, by sentence and by label. The last label is the sum of the others."""
        counts = np.zeros((len(self.examples), len(self.labels) + 1, 3))
        for row, example, prediction in zip(counts, self.examples, predictions, strict=True):
            for column, label in enumerate(self.labels):
                if label not in example.unknown:
                    wanted = _cores(example.sentence.text, example.spans, label)
                    said = _cores(example.sentence.text, prediction.spans, label)
                    row[column] = len(wanted & said), len(said - wanted), len(wanted - said)
            row[-1] = row[:-1].sum(axis=0)
        return counts

    def quality(self, counts: Floats) -> dict[str, dict[str, Any]]:
        """By label, and under "all": each figure with its 95% interval, or None where it is undefined."""
        weights, groups, quality = self.weights, self.groups, {}
        for column, label in enumerate([*self.labels, ALL]):
            right, wrong, missed = counts[:, column].T
            # F1 rises with the share of right spans among all three kinds, so that share's interval carries over.
            share = _proportion(right, right + wrong + missed, weights, groups)
            quality[label] = {
                "precision": _proportion(right, right + wrong, weights, groups),
                "recall": _proportion(right, right + missed, weights, groups),
                "f1": share and {name: 2 * value / (1 + value) for name, value in share.items()},
                "entities": int((right + missed).sum()),
            }
        return quality

    def compare(self, candidate: Floats, incumbent: Floats) -> dict[str, Any]:
        """The gain in F1, with a 95% interval from resampling whole groups of documents, and what follows from it."""
        groups = self.groups
        group_count = len(set(groups.tolist()))
        if self.entities < LEAST_ENTITIES or group_count < LEAST_GROUPS:
            return {"verdict": "too little evidence", "gain": None, "worse_labels": []}
        even = np.full(group_count, 1 / group_count)
        resamples = np.random.default_rng(0).multinomial(group_count, even, RESAMPLES)
        times = np.vstack([np.ones(group_count), resamples])

        def f1(counts: Floats) -> Floats:
            by_group = np.zeros((group_count, *counts.shape[1:]))
            np.add.at(by_group, groups, counts * self.weights[:, None, None])
            right, wrong, missed = np.tensordot(times, by_group, 1).transpose(2, 0, 1)
            # With nothing to find and nothing said, there is no mistake.
            return np.divide(2 * right, total := 2 * right + wrong + missed, np.ones_like(right), where=total > 0)

        def recall(counts: Floats) -> float:
            right, _, missed = self.weights @ counts[:, -1]
            return float(right / (right + missed))

        misses_more = recall(candidate) < min(recall(incumbent), self.recall_target) - RECALL_SLACK
        gains = f1(candidate) - f1(incumbent)
        low, high = np.quantile(gains[1:], [0.025, 0.975], axis=0)
        worse = [label for label, best_case in zip(self.labels, high, strict=False) if best_case < 0]
        verdict: Verdict = (
            "worse"
            if high[-1] < 0
            else "a label is worse"
            if worse
            else "misses more"
            if misses_more
            else "better"
            if low[-1] > 0
            else "no clear difference"
        )
        gain = {"value": float(gains[0, -1]), "low": float(low[-1]), "high": float(high[-1])}
        return {"verdict": verdict, "gain": gain, "worse_labels": worse}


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
