"""The figures that people are shown for each label: the test set's or, until that can speak, an estimate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from annotation.models import Kind, Project
from models.estimation.estimates import ALL, LEAST_LABEL_MARKS
from training.evaluation.services import evaluation_status
from training.models import ModelVersion
from training.registry.in_use import ModelInUse, labels_of

TEST_SET = "test set"
OUT_OF_FOLD = "out-of-fold estimate"


@dataclass(frozen=True)
class LabelFigures:
    label: str
    version: ModelVersion | None
    """The model that they are for. None is the starter, or none at all."""
    source: str | None
    """None where there are too few marks for any figure."""
    marks: int
    precision: dict[str, float] | None = None
    recall: dict[str, float] | None = None
    f1: dict[str, float] | None = None

    def __str__(self) -> str:
        if not self.f1:
            return f"too few marks for a figure ({self.marks} of {LEAST_LABEL_MARKS})"
        value, low, high = (100 * self.f1[part] for part in ("value", "low", "high"))
        return f"F1 {value:.0f} ({low:.0f}–{high:.0f}), {self.source}, {self.marks:,} marks"


def _figures(label: str, version: ModelVersion | None, quality: Mapping[str, Any]) -> LabelFigures:
    tested = quality.get(label, {})
    estimated = version.estimate.get(label, {}) if version else {}
    for source, of in ((TEST_SET, tested), (OUT_OF_FOLD, estimated)):
        if of.get("entities", 0) >= LEAST_LABEL_MARKS:
            return LabelFigures(label, version, source, of["entities"], of["precision"], of["recall"], of["f1"])
    return LabelFigures(label, version, None, max(tested.get("entities", 0), estimated.get("entities", 0)))


def overall_figures(version: ModelVersion) -> LabelFigures:
    """A version's figures for all its labels together."""
    return _figures(ALL, version, version.quality)


def version_figures(version: ModelVersion) -> list[LabelFigures]:
    """A version's figures for each of its labels."""
    return [_figures(label, version, version.quality) for label in labels_of(version)]


def figures_in_use(project: Project, in_use: ModelInUse) -> Iterator[LabelFigures]:
    """For each of a project's labels that some model answers for, the figures of that model."""
    status = evaluation_status(project, Kind.ENTITY)
    starters = status.starter_quality if status else {}
    for label in project.label_names():
        if label in in_use.versions:
            version = in_use.versions[label]
            yield _figures(label, version, version.quality if version else starters)
