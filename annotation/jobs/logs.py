"""Keeps the log files small."""

import os
from contextlib import suppress

from django.conf import settings
from filelock import FileLock

MOST_BYTES = 5_000_000


def logs_trim() -> None:
    """Move the end of a long log to NAME.log.1. The file is emptied, not renamed, since its writers keep it open."""
    folder = settings.HOME / "logs"
    for path in folder.glob("*.log"):
        # On a full disk the copy fails, after the room has been made.
        with suppress(OSError), FileLock(folder / ".lock"), path.open("r+b") as log:
            if log.seek(0, os.SEEK_END) > MOST_BYTES:
                log.seek(-MOST_BYTES, os.SEEK_END)
                end = log.read()
                log.truncate(0)
                path.with_suffix(".log.1").write_bytes(end)
