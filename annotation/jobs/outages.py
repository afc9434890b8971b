"""Tells a service that is down from a fault in a job or a request."""

import errno
import os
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
STORAGE_REFUSES = "The file store refuses LexiScan's keys, or access to its bucket."
BUCKET_MISSING = "The file store has no such bucket."
HOME_READ_ONLY = "LexiScan's home folder cannot be written."
DISK_FAULTS = (DISK_FULL, HOME_READ_ONLY)

FULL_BELOW_BYTES = 20_000_000
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
BAD_DISK = (errno.EIO, errno.ESTALE)
NOT_ALLOWED = (errno.EACCES, errno.EROFS)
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
        if isinstance(cause, sqlite3.OperationalError):  # the embedded broker's
            return _database_outage(cause)
        if isinstance(cause, OSError) and cause.errno in (*NO_ROOM, *BAD_DISK):
            return DISK_FULL if cause.errno in NO_ROOM else STORAGE_DOWN
        if isinstance(cause, OSError) and cause.errno in NOT_ALLOWED and _is_in_home(cause.filename):
            return HOME_READ_ONLY
        if type(cause).__module__.partition(".")[0] in ("boto3", "botocore", "s3transfer"):
            return _storage_outage(cause)
    # LibreOffice, Tesseract and torch each have their own way to fail on a full disk.
    return DISK_FULL if disk_is_full() else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_in_home(path: object) -> bool:
    return str(path).startswith(f"{settings.HOME}{os.sep}")


def _storage_outage(error: BaseException) -> str:
    """The store's answer, if it gave one, lies under the errors that the transfer code wraps it in."""
    for answer in (getattr(cause, "response", None) for cause in _causes(error)):
        if isinstance(answer, dict) and answer.get("Error", {}).get("Code") == "NoSuchBucket":
            return BUCKET_MISSING
        if isinstance(answer, dict) and answer.get("ResponseMetadata", {}).get("HTTPStatusCode") in (401, 403):
            return STORAGE_REFUSES
    return STORAGE_DOWN


def _sqlite_outage(code: int) -> str | None:
    """On a full or read-only disk, SQLite mostly reports that it cannot open or read the file."""
    if code not in (sqlite3.SQLITE_FULL, *SQLITE_UNAVAILABLE):
        return None
    if code == sqlite3.SQLITE_FULL or disk_is_full():
        return DISK_FULL
    if code == sqlite3.SQLITE_READONLY or not os.access(settings.HOME / "database", os.W_OK):
        return HOME_READ_ONLY
    return DATABASE_DOWN


def _database_outage(driver_error: BaseException | None) -> str | None:
    """Both drivers also call some faults of a statement operational."""
    if code := getattr(driver_error, "sqlite_errorcode", 0) & 0xFF:
        return _sqlite_outage(code)
    state = getattr(driver_error, "sqlstate", None) or ""
    if state.startswith(POSTGRESQL_STATEMENT_TOO_LARGE):
        return None
    return DISK_FULL if state == POSTGRESQL_DISK_FULL else DATABASE_DOWN


def free_bytes() -> dict[Path, int]:
    """The free space in the two folders that this process writes to."""
    return {folder: shutil.disk_usage(folder).free for folder in (settings.HOME, Path(tempfile.gettempdir()))}


def disk_is_full() -> bool:
    try:
        return min(free_bytes().values()) < FULL_BELOW_BYTES
    except FileNotFoundError:  # tempfile found no folder that takes a file
        return True
