"""`lexiscan backup`. It only reads, and keeps no one waiting."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation.errors import RefusedError
from diligence.retention.backup.archive import (
    FILES,
    RESTORING,
    SECRETS,
    SITE_KEY,
    BackupManifest,
    entry_create,
    manifest_write,
    table_entry,
)
from diligence.retention.backup.tables import Model, models_at, table_dump
from lexiscan.site.database import is_behind, schema_lock
from lexiscan.site.storage import storage_errors, stored_names

ATTEMPTS = 5


@dataclass(frozen=True)
class Made:
    manifest: BackupManifest
    lost: list[str]
    """Files that the database names, but that the store had lost before the backup began."""


def backup_make(path: Path) -> Made:
    """Write a backup of the whole installation.

    The file appears whole or not at all, and only its owner can read it.
    """
    if path.exists():
        raise RefusedError(f"{path} exists already. Choose another name.")
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise RefusedError(f"Choose a place outside {settings.MEDIA_ROOT}, which is being copied.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name[:100]}.") as scratch:
            partial = Path(scratch, "partial")
            partial.touch(mode=0o600)
            with partial.open("wb") as file, storage_errors(), schema_lock():
                made = _write_consistent(file)
                file.flush()
                os.fsync(file.fileno())
            partial.rename(path)
    except OSError as error:
        raise RefusedError(f"No backup was written to {path}: {error.strerror or error}.") from error
    return made


def _write_consistent(file: IO[bytes]) -> Made:
    """Files are stored before their rows and never change, so only a deletion meanwhile can spoil a copy."""
    is_behind()  # refuses a database that a newer release has changed, whose tables are unknown here
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    if not migrations:
        raise RefusedError(f"There is nothing to back up in {settings.HOME}. Check LEXISCAN_HOME and your settings.")
    tables = models_at(migrations)
    for _ in range(ATTEMPTS):
        file.seek(0)
        file.truncate()
        with ZipFile(file, "w") as archive, _one_moment():
            made_at = timezone.now().isoformat(timespec="seconds")
            named = _named_files(tables.values())
            copied = {name for name in named if _file_copy(archive, name)}
            copied |= {
                name for name in stored_names() if name != RESTORING and name not in named and _file_copy(archive, name)
            }
            dumped = {}
            for name, model in tables.items():
                with entry_create(archive, table_entry(name)) as entry:
                    dumped[name] = table_dump(model, entry)
            _secrets_copy(archive)
            manifest = BackupManifest(version("lexiscan"), made_at, migrations, dumped, len(copied))
            manifest_write(archive, manifest)
        missing = named.keys() - copied
        if not missing or missing <= _named_files(tables.values()).keys():
            return Made(manifest, sorted(missing))
    raise RefusedError("Files kept being deleted while they were copied. Try again once the deletion has ended.")


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query sees the database as the first one did."""
    if connection.vendor == "sqlite":
        # Our transactions usually take the write lock as they begin.
        usual, connection.transaction_mode = connection.transaction_mode, "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            connection.transaction_mode = usual  # type: ignore[attr-defined]
        else:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _named_files(tables: Iterable[Model]) -> dict[str, None]:
    """Those of the smallest tables first: models are few, and the likeliest to be pruned while the rest is copied."""
    columns = [
        list(models.QuerySet(model).values_list(field.attname, flat=True))
        for model in tables
        for field in model._meta.fields
        if isinstance(field, models.FileField)
    ]
    return dict.fromkeys(name for names in sorted(columns, key=len) for name in names if name)


def _file_copy(archive: ZipFile, name: str) -> bool:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return False
    with stored, entry_create(archive, FILES + name) as entry:
        shutil.copyfileobj(stored, entry)
    return True


def _secrets_copy(archive: ZipFile) -> None:
    kept = {path.name: path.read_bytes() for path in (settings.HOME / "secrets").glob("[!.]*")}
    for name, content in (kept | {SITE_KEY: settings.SECRET_KEY.encode()}).items():
        with entry_create(archive, SECRETS + name) as entry:
            entry.write(content)
