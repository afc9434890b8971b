from training.models import clauses, screen
from training.models.evaluation import EvaluationDraw, EvaluationExposure, EvaluationStatus
from training.models.registry import ModelVersion, Promotion
from training.models.runs import Architecture, Snapshot, TrainingRun
from training.models.sampling import SamplingPlan, SamplingRound

__all__ = [
    "Architecture",
    "EvaluationDraw",
    "EvaluationExposure",
    "EvaluationStatus",
    "ModelVersion",
    "Promotion",
    "SamplingPlan",
    "SamplingRound",
    "Snapshot",
    "TrainingRun",
    "clauses",
    "screen",
]
