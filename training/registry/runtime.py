"""What this machine offers a project's models: its cores, its GPU, and a place to keep the encoder's vectors."""

import os
import shutil
from pathlib import Path

from django.conf import settings
from django.db.models import Max, Q

from annotation.models import Project
from annotation.models.activity import Action
from models.runtime import Runtime

_MOST_THREADS = 8


def vectors_folder(project: Project) -> Path:
    """Return where this machine keeps the vectors of a project's sentences."""
    return settings.HOME / "cache" / f"vectors-{project.key}"


def project_runtime(project: Project, device: str = "cpu") -> Runtime:
    """Return the runtime for a project's models.

    A file of vectors is named for the project's last deletion. So a machine that was not the one to erase a contract
    drops that file the next time that it runs any model.
    """
    last_deletion = Max("activities", filter=Q(activities__action=Action.DELETION), default=0)
    live = {each.pk: vectors_folder(each) / str(each.erased) for each in Project.objects.annotate(erased=last_deletion)}
    for folder in set(settings.HOME.glob("cache/vectors-*/*")) - set(live.values()):
        shutil.rmtree(folder, ignore_errors=True)
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    if project.pk not in live:  # it is being deleted
        return Runtime(threads, device)
    live[project.pk].mkdir(parents=True, exist_ok=True)
    return Runtime(threads, device, live[project.pk] / "vectors.sqlite3")
