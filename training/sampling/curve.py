"""A project's learning curve on its test set, and the advice that follows from it."""

from dataclasses import dataclass
from typing import Any

from annotation.models import Kind, Project
from models.estimation.estimates import ALL, LEAST_ENTITIES
from models.sampling.stopping import Trend, trend_of
from training.evaluation.services import evaluation_status
from training.models import Architecture

ADVICE = {
    "too early": (
        "It is too early to say whether labelling still pays. That takes three versions, the last with twice the "
        f"labels of the first, each scored on {LEAST_ENTITIES} marks or more of the test set."
    ),
    "paying": "Keep labelling. Lately, twice the labels have added about {points:.1f} points of F1.",
    "unclear": "The versions' scores vary too much to say whether labelling still pays. More test labels will tell.",
    "stopped paying": (
        "More labelling has stopped paying: twice the labels changed F1 by {points:+.1f} points. Settling "
        "disagreements, adding other kinds of contract or training a transformer may help more."
    ),
}


@dataclass(frozen=True)
class CurvePoint:
    version: int | None
    """None is the starter: round zero."""
    labels: int
    seconds: float
    f1: dict[str, float]
    audit_marks: int
    """An older version keeps its last score, which may be from a smaller test set."""


@dataclass(frozen=True)
class LearningCurve:
    points: list[CurvePoint]
    trend: Trend

    @property
    def advice(self) -> str:
        return ADVICE[self.trend.verdict].format(points=100 * (self.trend.gain or 0))


def learning_curve(project: Project) -> LearningCurve:
    """Test-set F1 against the labels spent, for the default models that learned from labels alone."""
    versions = project.versions.filter(run__architecture=Architecture.BILSTM_CRF, run__teacher=None).order_by("number")
    columns = ("number", "run__snapshot__examples_by_people", "run__snapshot__labelling_seconds", "quality")
    rows: list[tuple[Any, ...]] = list(versions.values_list(*columns))
    if project.use_starter and (status := evaluation_status(project, Kind.ENTITY)):
        rows.insert(0, (None, 0, 0.0, status.starter_quality))
    points = [
        CurvePoint(number, labels, seconds, quality[ALL]["f1"], quality[ALL]["entities"])
        for number, labels, seconds, quality in rows
        if quality.get(ALL, {}).get("f1")
    ]
    reliable = [(point.labels, point.f1["value"]) for point in points if point.audit_marks >= LEAST_ENTITIES]
    return LearningCurve(points, trend_of(reliable))
