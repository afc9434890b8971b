"""Keeps the schema current, so that no one has to run `migrate`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

SCHEMA_LOCK = int.from_bytes(b"LexiScan")

Migration = tuple[str, str]


def database_connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        where = "LEXISCAN_DATABASE_URL" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
        raise ImproperlyConfigured(f"The database cannot be opened. Check {where}. {error}") from error


@contextmanager
def schema_lock() -> Iterator[None]:
    """Held by whoever changes or copies the schema, on whichever machine."""
    folder = settings.HOME / "database"
    with FileLock(folder / "migrate.lock") if os.access(folder, os.W_OK) else nullcontext():
        database_connect()
        if connection.vendor == "sqlite":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
        try:
            yield
        finally:
            connection.close()  # which frees the lock, whatever state the connection is in


def from_the_future(migrations: Iterable[Migration], loader: MigrationLoader) -> list[str]:
    """Name the migrations that only a later release has."""
    known = set(loader.disk_migrations).union(*(migration.replaces for migration in loader.disk_migrations.values()))
    return sorted(
        f"{app}.{name}" for app, name in migrations if app in loader.migrated_apps and (app, name) not in known
    )


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    if unknown := from_the_future(executor.loader.applied_migrations, executor.loader):
        raise ImproperlyConfigured(
            f"A newer LexiScan has upgraded this database (to {unknown[-1]}). Install that release or a later one."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_if_behind() -> None:
    database_connect()
    if is_behind():
        with schema_lock():
            if is_behind():
                call_command("migrate", verbosity=0, interactive=False)
