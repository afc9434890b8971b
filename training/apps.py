from django.apps import AppConfig

from annotation.job_registry import register
from training.job_table import POLLS, PROJECT_POLLS, TrainingJob


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        register(TrainingJob, POLLS, PROJECT_POLLS)
