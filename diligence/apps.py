from typing import Any

from django.apps import AppConfig

from annotation.accounts.signals import role_lowered
from annotation.job_registry import register
from diligence.job_table import POLLS, PROJECT_POLLS, DiligenceJob


def _release_contracts(**details: Any) -> None:
    from diligence.review.services import contracts_release

    contracts_release(**details)


class DiligenceConfig(AppConfig):
    name = "diligence"

    def ready(self) -> None:
        role_lowered.connect(_release_contracts)
        register(DiligenceJob, POLLS, PROJECT_POLLS)
