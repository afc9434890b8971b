"""Keeps a run's checkpoint in the file store, so that any worker can take the run over."""

import shutil
import uuid
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotation.jobs.runner import JobContext
from lexiscan.site.storage import stored_names
from training.models import TrainingRun

STATE = "*.safetensors"


def checkpoint_folder(training: TrainingRun) -> Path:
    """The folder of this worker's working copy of a run's checkpoint."""
    return settings.HOME / "cache" / f"checkpoint-{training.project.key}-{training.pk}"


def checkpoint_prefix(training: TrainingRun) -> str:
    return f"projects/{training.project.key}/checkpoints/{training.pk}"


def checkpoint_discard(training: TrainingRun) -> None:
    TrainingRun.objects.filter(pk=training.pk).update(checkpoint="")
    for name in list(stored_names(checkpoint_prefix(training))):
        default_storage.delete(name)
    shutil.rmtree(checkpoint_folder(training), ignore_errors=True)


class SharedCheckpoint:
    """Training writes one file to a local folder. Each new one is stored whole before the run's row points to it."""

    def __init__(self, context: JobContext, training: TrainingRun) -> None:
        self.context, self.training, self.folder = context, training, checkpoint_folder(training)
        shutil.rmtree(self.folder, ignore_errors=True)  # another worker may have got further since
        self.folder.mkdir(parents=True)
        if training.checkpoint and default_storage.exists(training.checkpoint):
            local = self.folder / Path(training.checkpoint).name.partition("-")[2]
            with default_storage.open(training.checkpoint) as stored, local.open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        self._shared = self._state()

    def _state(self) -> tuple[Path, int] | None:
        return next(((file, file.stat().st_mtime_ns) for file in self.folder.glob(STATE)), None)

    def share(self) -> None:
        state = self._state()
        if state is None or state == self._shared:
            return
        with state[0].open("rb") as file:
            name = f"{checkpoint_prefix(self.training)}/{uuid.uuid4().hex}-{state[0].name}"
            earlier, self.training.checkpoint = self.training.checkpoint, default_storage.save(name, File(file))
        with transaction.atomic():
            self.context.confirm()
            self.training.save(update_fields=["checkpoint"])
        if earlier:
            default_storage.delete(earlier)
        self._shared = state
