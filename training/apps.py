from importlib import import_module

from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        from annotation.jobs.registry import JobKind, Queue, register_job, register_poll

        train = "training.runs.services.training_job"
        register_job(JobKind("train", "Training a model", train, Queue.TRAIN))
        register_job(JobKind("train-transformer", "Training a transformer", train, Queue.TRANSFORMER))
        register_job(JobKind("distil", "Distilling a transformer", train, Queue.TRANSFORMER))
        register_job(JobKind("audit-draw", "Drawing the audit set", "training.audit.drawing.audit_draw_job"))
        register_job(JobKind("evaluate", "Scoring the models", "training.audit.evaluation.evaluation_job"))
        register_job(JobKind("sample", "Choosing sentences", "training.sampling.rounds.sampling_job"))
        register_job(JobKind("records", "Making records", "training.records.services.records_job", Queue.READ))
        register_job(JobKind("doubts", "Looking for slips", "training.doubts.services.doubts_job", Queue.TRANSFORMER))
        register_poll("training.doubts.services.doubts_poll")
        register_poll("training.runs.triggers.training_poll")
        register_poll("training.sampling.rounds.sampling_poll")
        register_poll("training.records.services.records_poll")
        register_poll("training.audit.drawing.audit_draw_poll")
        register_poll("training.audit.evaluation.evaluation_poll")
        for area in ("contracts", "deletion", "recall", "screen", "topics"):
            import_module(f"training.{area}.wiring").register()
