from typing import Any

from django.db.models.signals import post_save
from django.utils.module_loading import import_string

from annotation.jobs.registry import JobKind, Queue, register_job, register_poll

TOPIC_JOBS = ("clauses", "train-clauses", "train-clauses-large", "sample-topics")


def _project_saved(**signal: Any) -> None:
    if signal["created"] and not signal["raw"]:
        import_string("training.topics.services.topics_begin")(signal["instance"])


def register() -> None:
    train = "training.runs.services.training_job"
    register_job(JobKind("clauses", "Searching for clauses", "training.topics.scanning.clauses_job", Queue.TRAIN))
    register_job(JobKind("train-clauses", "Learning the topics", train, Queue.TRAIN))
    register_job(JobKind("train-clauses-large", "Training a larger clause model", train, Queue.TRANSFORMER))
    register_job(JobKind("sample-topics", "Choosing sentences for topics", "training.sampling.topics.sampling_job"))
    register_job(JobKind("audit-draw-topics", "Drawing the topics' audit set", "training.audit.topics.draw_job"))
    register_poll("training.topics.tending.topics_poll")
    # Projects are made by an app that knows nothing of models, and so nothing of the starter's topics.
    post_save.connect(_project_saved, sender="annotation.Project")
