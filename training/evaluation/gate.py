"""Decides for which labels a version for entities goes into use by itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from annotation.models import Kind, Project
from models.estimation.estimates import Floats, WeightedSample, with_total
from models.text.spans import DEFAULT_LABELS
from training.models import ModelVersion
from training.registry.in_use import ModelInUse, labels_of
from training.registry.services import ON_TEST_EVIDENCE

LEAST_RIGHT = 3
LEAST_PRECISION = 0.5
"""A label is usefully learnt once this many of its marks are found, and this share of those made are right."""
MOST_LOSS = 0.05
"""A label does not follow a version whose F1 on the test set is lower by more than this, however unsure that is."""
USEFULLY_LEARNT = "which has learnt enough to be useful, with no test evidence against it"


def is_usefully_learnt(figures: Mapping[str, Any]) -> bool:
    """Judge a label by its out-of-fold counts."""
    right, wrong = figures.get("right", 0), figures.get("wrong", 0)
    return right >= LEAST_RIGHT and right >= LEAST_PRECISION * (right + wrong)


def labels_earned(
    project: Project,
    in_use: ModelInUse,
    sample: WeightedSample,
    incumbent: Floats,
    counts: Mapping[ModelVersion, Floats],
) -> list[tuple[ModelVersion, list[str], str]]:
    """Each version that is to be promoted, with its labels and the reason.

    `counts` are the candidates' on the test set, and `incumbent` those of the model in use. Of several that earn a
    label, one with test evidence wins, by its gain, and else the newest.
    """
    decided = _last_decisions(project)
    bids: dict[str, list[tuple[bool, float, int, ModelVersion]]] = {}
    for version, candidate in counts.items():
        open_labels = [
            label
            for label in sample.labels
            if label in labels_of(version)
            and in_use.versions.get(label) != version
            and not any(at > version.created_at for labels, at in decided if labels is None or label in labels)
        ]
        proven = _proven(version, open_labels, sample, candidate, incumbent)
        for label in open_labels:
            if label in proven:
                bids.setdefault(label, []).append((True, _gain(version, label), version.number, version))
            elif _may_go_unproven(version, label, in_use.versions.get(label)):
                bids.setdefault(label, []).append((False, 0.0, version.number, version))
    winners = {label: max(offers) for label, offers in bids.items()}
    earned = []
    for version in counts:
        if won := {label: bid[0] for label, bid in winners.items() if bid[-1] == version}:
            earned.append((version, list(won), ON_TEST_EVIDENCE if all(won.values()) else USEFULLY_LEARNT))
    return earned


def _last_decisions(project: Project) -> Sequence[tuple[Any, datetime]]:
    """The labels that an admin promoted or rolled back, and when. The versions of that time were passed over."""
    decided = project.promotions.filter(version__kind=Kind.ENTITY).values_list("labels", "decided_at")
    return [(labels, at) for labels, at in decided if at]


def _judged(version: ModelVersion, label: str) -> dict[str, Any]:
    return version.comparison.get("labels", {}).get(label, {"verdict": "too little evidence", "gain": {"value": 0.0}})


def _gain(version: ModelVersion, label: str) -> float:
    return _judged(version, label)["gain"]["value"]


def _proven(
    version: ModelVersion, labels: Collection[str], sample: WeightedSample, candidate: Floats, incumbent: Floats
) -> set[str]:
    """The labels on which the test set shows a version to be better, alone or with the other built-in ones.

    The project's own labels are not pooled with those: a gain from nothing would carry the starter's labels along.
    """
    proven = {label for label in labels if _judged(version, label)["verdict"] == "better"}
    built_in = [label for label in labels if label in DEFAULT_LABELS]
    columns = [sample.labels.index(label) for label in built_in]
    pooled = replace(sample, labels=built_in)
    if pooled.compare(with_total(candidate[:, columns]), with_total(incumbent[:, columns]))["verdict"] == "better":
        proven.update(label for label in built_in if _gain(version, label) >= -MOST_LOSS)
    return proven


def _may_go_unproven(version: ModelVersion, label: str, holder: ModelVersion | None) -> bool:
    """A project's own label goes into use, and follows newer versions, unless the test set speaks against that."""
    if label in DEFAULT_LABELS or not is_usefully_learnt(version.estimate.get(label, {})):
        return False
    if holder is None:
        return True
    if holder.number > version.number or label in version.comparison.get("worse_labels", []):
        return False
    test_speaks = bool(version.quality.get(label, {}).get("f1"))
    if holder.run.architecture != version.run.architecture and not test_speaks:
        return False  # a transformer in use is not given up for a quick model on no evidence
    return not test_speaks or _gain(version, label) >= -MOST_LOSS
