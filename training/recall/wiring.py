from annotation.jobs.registry import JobKind, Queue, register_job, register_poll


def register() -> None:
    register_job(JobKind("recall-draw", "Drawing an audit", "training.recall.drawing.recall_draw_job", Queue.TRAIN))
    register_job(JobKind("recall", "Measuring recall", "training.recall.measuring.recall_measure_job", Queue.TRAIN))
    register_poll("training.recall.measuring.recall_poll")
