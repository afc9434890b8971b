from training.models import clauses, screen
from training.models.evaluation import AuditDraw, AuditExposure, AuditStatus
from training.models.registry import ModelVersion, Promotion
from training.models.runs import Architecture, Snapshot, TrainingRun, Watermark
from training.models.sampling import SamplingPlan, SamplingRound

__all__ = [
    "Architecture",
    "AuditDraw",
    "AuditExposure",
    "AuditStatus",
    "ModelVersion",
    "Promotion",
    "SamplingPlan",
    "SamplingRound",
    "Snapshot",
    "TrainingRun",
    "Watermark",
    "clauses",
    "screen",
]
