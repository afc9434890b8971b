"""Stores once, by checksum, the large public files that many versions carry: a frozen encoder, or the starter."""

import hashlib
import shutil
import uuid
from datetime import timedelta
from pathlib import Path

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from training.models import ModelVersion, SharedFile

PREFIXES = ("encoder.", "starter.")
UNREGISTERED_FOR = timedelta(minutes=10)
"""Far longer than a run takes from storing its archive to registering its version."""


def is_shared(file: Path) -> bool:
    return file.name.startswith(PREFIXES)


def shared_file_store(archive: str, path: Path) -> None:
    """Note that an archive needs this file, and store the file unless another archive needs it already."""
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
        row = {"archive": archive, "name": path.name, "checksum": checksum}
        with transaction.atomic():
            # While that row is locked, no sweep can take the file away.
            if other := SharedFile.objects.select_for_update().filter(checksum=checksum).first():
                SharedFile.objects.create(file=other.file.name, **row)
                return
        file.seek(0)
        SharedFile.objects.create(
            file=default_storage.save(f"models/{checksum}-{uuid.uuid4().hex[:8]}", File(file)), **row
        )


def shared_file_fetch(shared: SharedFile, path: Path) -> None:
    """Copy a shared file from the file store. It appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    with shared.file.open("rb") as stored, partial.open("wb") as copy:
        shutil.copyfileobj(stored, copy)
    partial.rename(path)


def shared_files_sweep() -> bool:
    """Delete the shared files that no version needs any more, and say whether there were any."""
    settled = SharedFile.objects.filter(created_at__lt=timezone.now() - UNREGISTERED_FOR)
    spent = dict(settled.exclude(archive__in=ModelVersion.objects.values("archive")).values_list("pk", "file"))
    if not spent:
        return False
    SharedFile.objects.filter(pk__in=spent).delete()
    unneeded = set(spent.values()) - set(SharedFile.objects.values_list("file", flat=True))
    for name in unneeded:
        default_storage.delete(name)
    return bool(unneeded)
