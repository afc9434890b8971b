"""`lexiscan restore`: all of a backup, or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock, Timeout

from annotation.errors import RefusedError
from annotation.models import Project
from diligence.retention.backup.archive import (
    FILES,
    RESTORING,
    SECRETS,
    SITE_KEY,
    BackupManifest,
    backup_open,
    damaged,
    names_under,
    table_entry,
)
from diligence.retention.backup.tables import models_at, table_load
from lexiscan.site.database import from_the_future, is_behind, migrate_if_behind, schema_lock
from lexiscan.site.settings.environment import env
from lexiscan.site.storage import storage_errors, storage_prepare, stored_names

ELSEWHERE = "Restore into a new LEXISCAN_HOME, or into an empty database and bucket."


def backup_restore(path: Path) -> BackupManifest:
    """Builds the schema of the backup's release, fills it, and then upgrades it as that release's would be."""
    try:
        with backup_open(path) as (archive, manifest), storage_errors():
            _refuse_unless_it_fits(archive, manifest)
            with FileLock(settings.HOME / "serve.lock", blocking=False), schema_lock():
                _refuse_live_data()
                storage_prepare()
                with _files_restored(archive), connection.constraint_checks_disabled(), transaction.atomic():
                    _database_restore(archive, manifest)
                    _secrets_restore(archive)
    except Timeout as error:
        raise RefusedError(f"`lexiscan serve` is running on {settings.HOME}. {ELSEWHERE}") from error
    except OSError as error:
        raise RefusedError(f"Nothing was restored: {error}.") from error
    except DatabaseError as error:
        raise RefusedError(f"Nothing was restored. The database said: {str(error).splitlines()[0]}") from error
    migrate_if_behind()
    return manifest


def _refuse_unless_it_fits(archive: ZipFile, manifest: BackupManifest) -> None:
    if unknown := from_the_future(manifest.migrations, MigrationLoader(None)):
        raise RefusedError(
            f"The backup was made by a newer LexiScan ({manifest.release}, with {unknown[-1]}). "
            "Install that release or a later one."
        )
    if env.str("LEXISCAN_SECRET_KEY", "").strip() not in ("", archive.read(SECRETS + SITE_KEY).decode()):
        raise RefusedError(
            "LEXISCAN_SECRET_KEY is not the key of this backup, which its logins and stored secrets need. "
            f"Set it to what `unzip -p FILE {SECRETS}{SITE_KEY}` prints, restart the services, and restore again."
        )


def _refuse_live_data() -> None:
    """All else belongs to a person or a project, or is housekeeping."""
    is_behind()  # refuses a database that a newer release has changed
    with connection.cursor() as cursor:
        for table in {User._meta.db_table, Project._meta.db_table}.intersection(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise RefusedError(
                    f"This installation has people or projects, which are never overwritten. {ELSEWHERE}"
                )


@contextmanager
def _files_restored(archive: ZipFile) -> Iterator[None]:
    """They are taken out again if the block fails or, after a kill, by the next attempt."""
    names, found = names_under(archive, FILES), set(stored_names())
    if found and not (RESTORING in found and found <= {RESTORING, *names}):
        raise RefusedError(
            f"{settings.S3_URL or settings.MEDIA_ROOT} holds files, which are never overwritten. {ELSEWHERE}"
        )
    for name in found - {RESTORING}:
        default_storage.delete(name)
    try:
        if not found:
            default_storage.save(RESTORING, ContentFile(b"A restore began here and has not ended.\n"))
        for name in names:
            with archive.open(FILES + name) as entry:
                default_storage.save(name, File(entry))
        yield
    except BaseException:
        # If the connection broke during the commit, the rows may be there after all. Then the files must stay.
        with suppress(Exception):
            _refuse_live_data()
            for name in [*names, RESTORING]:
                default_storage.delete(name)
        raise
    default_storage.delete(RESTORING)


def _database_restore(archive: ZipFile, manifest: BackupManifest) -> None:
    _schema_drop()
    executor = MigrationExecutor(connection)
    every_step = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in every_step if (step[0].app_label, step[0].name) in manifest.migrations]
    state = executor.migrate([], plan)
    # Before the rows go in, since this makes the search index that they fill.
    emit_post_migrate_signal(0, False, connection.alias, apps=state.apps, plan=plan)
    tables = models_at(manifest.migrations)
    if differing := tables.keys() ^ manifest.tables.keys():
        raise damaged(f"the table {min(differing)} does not fit its release")
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")  # a migration that adds a key leaves it immediate
    for name, model in tables.items():
        with archive.open(table_entry(name)) as lines:
            table_load(model, manifest.tables[name], lines)
    connection.check_constraints()


def _schema_drop() -> None:
    """A service that has started has made today's tables, which may not be the backup's."""
    recorder = MigrationRecorder(connection)
    if applied := recorder.applied_migrations():
        cascade = " CASCADE" if connection.vendor == "postgresql" else ""
        with connection.cursor() as cursor:
            for table in models_at(applied):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")
        recorder.flush()


def _secrets_restore(archive: ZipFile) -> None:
    for name in names_under(archive, SECRETS):
        path = settings.HOME / "secrets" / name
        path.touch(mode=0o600)
        path.write_bytes(archive.read(SECRETS + name))
