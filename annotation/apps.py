from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from annotation.job_registry import register
from annotation.job_table import POLLS, PROJECT_POLLS, AnnotationJob


def _install_search_index(**details: Any) -> None:
    from annotation.documents.search import search_index_install

    search_index_install(**details)


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.operations import checks  # noqa: F401

        post_migrate.connect(_install_search_index, sender=self)
        register(AnnotationJob, POLLS, PROJECT_POLLS)
