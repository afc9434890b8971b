from annotation.jobs.registry import JobKind, Queue, register_job
from training.topics.hooks import register_narrowing


def register() -> None:
    jobs = "training.screen.running"
    register_job(JobKind("screen", "Screening passages", f"{jobs}.screen_job", Queue.TRANSFORMER))
    register_job(JobKind("screen-apply", "Applying the screen", f"{jobs}.screen_apply_job", Queue.TRAIN))
    register_narrowing("training.screen.verdicts.screened_scores")
