from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from annotation.accounts.signals import role_lowered
from annotation.job_registry import register
from diligence.job_table import POLLS, PROJECT_POLLS, DiligenceJob


def _release_contracts(**details: Any) -> None:
    from diligence.review.services import contracts_release

    contracts_release(**details)


def _relist_contracts(**_: Any) -> None:
    from diligence.models.records import StoredRecord
    from lexiscan.site.database import is_behind

    if not is_behind() and StoredRecord.objects.exists():
        from diligence.records.services import contracts_relist

        contracts_relist()


class DiligenceConfig(AppConfig):
    name = "diligence"

    def ready(self) -> None:
        role_lowered.connect(_release_contracts)
        post_migrate.connect(_relist_contracts, sender=self)
        register(DiligenceJob, POLLS, PROJECT_POLLS)
