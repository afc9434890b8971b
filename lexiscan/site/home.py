"""The folder that holds an installation's state, and the secrets generated into it."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

FORMAT = 1


def open_home() -> Path:
    home = Path(os.environ.get("LEXISCAN_HOME") or "~/.lexiscan").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        _check_format(home)
        # The home may be a folder that already existed and that others can read; these never are.
        for name in ("database", "files", "logs", "secrets", "studio", "cache"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"LEXISCAN_HOME is {home}, which cannot be written: {error.strerror}.") from error
    return home


def _check_format(home: Path) -> None:
    """The number covers the folders' layout. The database and the stored files carry their own."""
    path = home / "format"
    found = path.read_text(errors="replace").strip() if path.exists() else ""
    if not found:
        path.write_text(f"{FORMAT}\n")
    elif not found.isdecimal():
        raise ImproperlyConfigured(f"{path} is not LexiScan's. Set LEXISCAN_HOME to a folder of its own.")
    elif int(found) > FORMAT:
        raise ImproperlyConfigured(f"A newer LexiScan has upgraded {home}. Install that release or a later one.")


def secret(home: Path, name: str) -> str:
    """Return the named secret, generating it on first use."""
    path = home / "secrets" / name
    try:
        if not (path.exists() and path.stat().st_size):
            with FileLock(home / "secrets" / ".lock"):
                path.touch(mode=0o600)
                if not path.stat().st_size:
                    path.write_text(secrets.token_hex(32))
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"LexiScan cannot keep its key in {path}: {error.strerror}.") from error
