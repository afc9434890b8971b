"""Tells a service that is down from a fault in a job or a request."""

import errno
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import InterfaceError, OperationalError

DISK_FULL = "The disk is full."
DATABASE_DOWN = "The database does not answer."
STORAGE_DOWN = "The file store does not answer."

FULL_BELOW_BYTES = 20_000_000
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
BAD_DISK = (errno.EIO, errno.EROFS, errno.ESTALE)
SQLITE_UNAVAILABLE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_READONLY),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN),
)
POSTGRESQL_DISK_FULL, POSTGRESQL_STATEMENT_TOO_LARGE = "53100", "54"


def outage_behind(error: BaseException) -> str | None:
    """What is down, in a sentence for users, or None if the error is the work's own."""
    for cause in _causes(error):
        if isinstance(cause, FileNotFoundError):
            break
        if isinstance(cause, OperationalError | InterfaceError):
            return _database_outage(cause.__cause__)
        if isinstance(cause, OSError) and cause.errno in (*NO_ROOM, *BAD_DISK):
            return DISK_FULL if cause.errno in NO_ROOM else STORAGE_DOWN
        if type(cause).__module__.partition(".")[0] in ("boto3", "botocore", "s3transfer"):
            return STORAGE_DOWN
    # LibreOffice, Tesseract and torch each have their own way to fail on a full disk.
    return DISK_FULL if disk_is_full() else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _database_outage(driver_error: BaseException | None) -> str | None:
    """Both drivers also call some faults of a statement operational."""
    if code := getattr(driver_error, "sqlite_errorcode", 0) & 0xFF:
        return DISK_FULL if code == sqlite3.SQLITE_FULL else DATABASE_DOWN if code in SQLITE_UNAVAILABLE else None
    state = getattr(driver_error, "sqlstate", None) or ""
    if state.startswith(POSTGRESQL_STATEMENT_TOO_LARGE):
        return None
    return DISK_FULL if state == POSTGRESQL_DISK_FULL else DATABASE_DOWN


def free_bytes() -> dict[Path, int]:
    """For the two folders that this process writes to."""
    return {folder: shutil.disk_usage(folder).free for folder in (settings.HOME, Path(tempfile.gettempdir()))}


def disk_is_full() -> bool:
    try:
        return min(free_bytes().values()) < FULL_BELOW_BYTES
    except FileNotFoundError:  # tempfile found no folder that takes a file
        return True
