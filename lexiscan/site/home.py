"""The folder that holds an installation's state, and the secrets generated into it."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def open_home() -> Path:
    home = Path(os.environ.get("LEXISCAN_HOME") or "~/.lexiscan").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The home may be a folder that already existed and that others can read; these never are.
        for name in ("database", "files", "logs", "secrets", "studio", "cache"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"LEXISCAN_HOME is {home}, which cannot be written: {error.strerror}.") from error
    return home


def secret(home: Path, name: str) -> str:
    """Return the named secret, generating it on first use."""
    path = home / "secrets" / name
    with FileLock(home / "secrets" / ".lock"):
        if not (path.exists() and path.stat().st_size):
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(32))
        return path.read_text().strip()
