"""Moves model folders into Django's storage and back, so that workers need share no disk."""

import io
import json
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from filelock import FileLock

from annotation.models import Project
from models.folder import MANIFEST
from models.tagging.model import STARTER
from training.models import ModelVersion, SharedFile
from training.registry.shared_files import is_shared, shared_file_fetch, shared_file_store


@cache
def starter_name() -> str:
    return json.loads((STARTER / MANIFEST).read_text())["name"]


def archive_store(project: Project, folder: Path) -> str:
    """Store a model folder as a ZIP, and return its name in the file store. Shared files are stored apart."""
    files = sorted(folder.iterdir())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in files:
            if not is_shared(file):
                archive.write(file, file.name)
    name = default_storage.save(f"projects/{project.key}/models/{uuid.uuid4()}.zip", ContentFile(packed.getvalue()))
    for file in filter(is_shared, files):
        shared_file_store(name, file)
    return name


def cached_folder(version: ModelVersion) -> Path:
    """Where this machine keeps its copy of a version."""
    return settings.HOME / "cache" / _cached_name(version.archive.name or "")


def _cached_name(archive: str) -> str:
    return f"model-{Path(archive).stem}"


def cache_sweep() -> None:
    """Remove this machine's copies of what has been pruned or deleted, perhaps by another machine."""
    with FileLock(settings.HOME / "cache" / ".lock"):
        _cache_sweep(settings.HOME / "cache")


def _cache_sweep(cache: Path) -> None:
    held = [*cache.glob("model-*"), *cache.glob("shared-*")]
    live = set(map(_cached_name, ModelVersion.objects.exclude(archive="").values_list("archive", flat=True)))
    live |= {f"shared-{checksum}" for checksum in SharedFile.objects.values_list("checksum", flat=True)}
    for folder in held:
        if folder.name not in live:
            shutil.rmtree(folder, ignore_errors=True)
    for folder in cache.glob("combined-*"):
        if not all(part.exists() for part in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)


def version_unpack(version: ModelVersion, folder: Path, *, linked: bool = False) -> None:
    """Write a version's files to a folder. With `linked`, its shared files are links to this machine's one copy."""
    with version.archive.open("rb") as file, zipfile.ZipFile(file) as archive:
        archive.extractall(folder)
    for shared in SharedFile.objects.filter(archive=version.archive.name):
        if linked:
            copy = settings.HOME / "cache" / f"shared-{shared.checksum}" / "file"
            if not copy.exists():
                shared_file_fetch(shared, copy)
            # Relative, so that the home can be moved.
            (folder / shared.name).symlink_to(Path("..", copy.parent.name, copy.name))
        else:
            shared_file_fetch(shared, folder / shared.name)
    # A version gets its number only as it is registered, after its files were written.
    manifest = json.loads((folder / MANIFEST).read_text()) | {"name": version.name}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))


def cache_fill(folder: Path, write: Callable[[Path], None]) -> Path:
    """Return a folder of the cache, having `write` make it first if it is missing. It appears whole or not at all."""
    with FileLock(folder.parent / ".lock"):
        if not folder.exists():
            _cache_sweep(folder.parent)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                write(Path(scratch, "model"))
                shutil.move(Path(scratch, "model"), folder)
    return folder


def version_folder(version: ModelVersion | None) -> Path:
    """A local folder with the version's model or, for None, the starter's."""
    if version is None:
        return STARTER
    return cache_fill(cached_folder(version), lambda folder: version_unpack(version, folder, linked=True))
