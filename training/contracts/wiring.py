from typing import Any

from django.apps import apps
from django.db.models.signals import post_migrate

from annotation.jobs.registry import register_after_read
from annotation.projects.signals import role_lowered


def _install_search_index(**details: Any) -> None:
    from training.contracts.search import search_index_install

    search_index_install(**details)


def _release_contracts(**details: Any) -> None:
    from training.contracts.review import contracts_release

    contracts_release(**details)


def register() -> None:
    register_after_read("training.records.services.record_prepare")
    post_migrate.connect(_install_search_index, sender=apps.get_app_config("training"))
    role_lowered.connect(_release_contracts)
