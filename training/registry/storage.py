"""Moves model folders into Django's storage and back, so that workers need share no disk."""

import io
import json
import shutil
import tempfile
import uuid
import zipfile
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from filelock import FileLock

from annotation.models import Project
from models.folder import MANIFEST
from models.tagging.model import STARTER
from training.models import ModelVersion


@cache
def starter_name() -> str:
    return json.loads((STARTER / MANIFEST).read_text())["name"]


def archive_store(project: Project, folder: Path) -> str:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
    return default_storage.save(f"projects/{project.key}/models/{uuid.uuid4()}.zip", ContentFile(packed.getvalue()))


def cached_folder(version: ModelVersion) -> Path:
    return settings.HOME / "cache" / _cached_name(version.archive.name or "")


def _cached_name(archive: str) -> str:
    return f"model-{Path(archive).stem}"


def _cache_sweep(cache: Path) -> None:
    """Another machine may have pruned or deleted a version of which this one holds a copy."""
    held = list(cache.glob("model-*"))
    live = set(map(_cached_name, ModelVersion.objects.exclude(archive="").values_list("archive", flat=True)))
    for folder in held:
        if folder.name not in live:
            shutil.rmtree(folder, ignore_errors=True)


def version_unpack(version: ModelVersion, folder: Path) -> None:
    with version.archive.open("rb") as file, zipfile.ZipFile(file) as archive:
        archive.extractall(folder)
    # A version gets its number only as it is registered, after its files were written.
    manifest = json.loads((folder / MANIFEST).read_text()) | {"name": version.name}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))


def version_folder(version: ModelVersion | None) -> Path:
    """A local folder with the version's model or, for None, the starter's."""
    if version is None:
        return STARTER
    folder = cached_folder(version)
    with FileLock(folder.parent / ".lock"):
        if not folder.exists():
            _cache_sweep(folder.parent)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                version_unpack(version, Path(scratch, "model"))
                shutil.move(Path(scratch, "model"), folder)
    return folder
