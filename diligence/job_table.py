"""This app's background work."""

from annotation.job_registry import JobKind, Queue


class DiligenceJob(JobKind):
    RECORDS = "records", "Making records", "diligence.records.services.records_job", Queue.READ
    RECALL_DRAW = "recall-draw", "Drawing a recall audit", "diligence.recall.drawing.recall_draw_job", Queue.TRAIN
    RECALL = "recall", "Measuring recall", "diligence.recall.measuring.recall_measure_job", Queue.TRAIN
    SCORE_FILE = "score-file", "Scoring a file", "diligence.scoring.services.file_evaluation_job", Queue.READ


POLLS = ("diligence.retention.erasing.deletions_poll",)
PROJECT_POLLS = (
    "diligence.records.services.records_poll",
    "diligence.recall.measuring.recall_poll",
)
