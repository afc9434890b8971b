"""This app's background work."""

from annotation.job_registry import JobKind, Queue

_TRAIN = "training.runs.services.training_job"


class TrainingJob(JobKind):
    TRAIN = "train", "Training a model", _TRAIN, Queue.TRAIN
    TRAIN_TRANSFORMER = "train-transformer", "Training a transformer", _TRAIN, Queue.TRANSFORMER
    DISTIL = "distil", "Distilling a transformer", _TRAIN, Queue.TRANSFORMER
    TRAIN_CLAUSES = "train-clauses", "Learning the topics", _TRAIN, Queue.TRAIN
    TRAIN_CLAUSES_LARGE = "train-clauses-large", "Training a larger clause model", _TRAIN, Queue.TRANSFORMER
    FIELDS = "fields", "Learning the fields", "training.runs.fields.fields_job"
    SAMPLE = "sample", "Choosing sentences", "training.sampling.entities.sampling_job"
    SAMPLE_TOPICS = "sample-topics", "Choosing sentences for topics", "training.sampling.topics.sampling_job"
    DRAW = "audit-draw", "Drawing the test set", "training.evaluation.entities.draw_job"
    DRAW_TOPICS = "audit-draw-topics", "Drawing the topics' test set", "training.evaluation.topics.draw_job"
    EVALUATE = "evaluate", "Scoring the models", "training.evaluation.services.evaluation_job"
    SEARCH = "clauses", "Searching for clauses", "training.clauses.search.clauses_job", Queue.TRAIN
    SEARCH_FROM_END = "clauses-from-end", "Searching for clauses", "training.clauses.search.end_job", Queue.TRANSFORMER
    SCREEN = "screen", "Screening passages", "training.screen.running.screen_job", Queue.TRANSFORMER
    PROPOSE = "propose", "Proposing values", "training.screen.fields.proposals_job", Queue.TRANSFORMER
    SCREEN_APPLY = "screen-apply", "Applying the screen", "training.screen.running.screen_apply_job", Queue.TRAIN


CLAUSE_TRAINING_JOBS = (TrainingJob.TRAIN_CLAUSES, TrainingJob.TRAIN_CLAUSES_LARGE)
TRAINING_JOBS = (TrainingJob.TRAIN, TrainingJob.TRAIN_TRANSFORMER, TrainingJob.DISTIL, *CLAUSE_TRAINING_JOBS)
TOPIC_JOBS = (TrainingJob.SEARCH, TrainingJob.SAMPLE_TOPICS, *CLAUSE_TRAINING_JOBS)
POLLS = ("training.registry.services.shared_files_poll",)
PROJECT_POLLS = (
    "training.label_errors.services.label_errors_poll",
    "training.runs.triggers.training_poll",
    "training.runs.fields.fields_poll",
    "training.sampling.entities.sampling_poll",
    "training.evaluation.entities.draw_poll",
    "training.evaluation.services.evaluation_poll",
    "training.topics.scheduling.topics_poll",
)
