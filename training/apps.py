from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        from annotation.jobs.registry import JobKind, Queue, register_job, register_poll

        register_job(JobKind("train", "Training a model", "training.runs.services.training_job", Queue.TRAIN))
        register_job(JobKind("sample", "Choosing sentences", "training.sampling.rounds.sampling_job"))
        register_job(JobKind("records", "Making records", "training.records.services.records_job", Queue.READ))
        register_poll("training.runs.triggers.training_poll")
        register_poll("training.sampling.rounds.sampling_poll")
        register_poll("training.records.services.records_poll")
