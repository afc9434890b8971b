from training.models import clauses, screen
from training.models.evaluation import (
    EvaluationDraw,
    EvaluationExposure,
    EvaluationStatus,
    FileEvaluation,
    OutOfFoldError,
)
from training.models.fields import StoredMentions, TaughtField
from training.models.registry import ModelVersion, Promotion, SharedFile
from training.models.runs import Architecture, Snapshot, TrainingRun
from training.models.sampling import SamplingPlan, SamplingRound

__all__ = [
    "Architecture",
    "EvaluationDraw",
    "EvaluationExposure",
    "EvaluationStatus",
    "FileEvaluation",
    "ModelVersion",
    "OutOfFoldError",
    "Promotion",
    "SamplingPlan",
    "SamplingRound",
    "SharedFile",
    "Snapshot",
    "StoredMentions",
    "TaughtField",
    "TrainingRun",
    "clauses",
    "screen",
]
