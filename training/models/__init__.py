from training.models import contracts, deletion, recall, screen, topics
from training.models.audit import AuditDraw, AuditExposure, AuditStatus
from training.models.records import StoredRecord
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
    "StoredRecord",
    "TrainingRun",
    "Watermark",
    "contracts",
    "deletion",
    "recall",
    "screen",
    "topics",
]
