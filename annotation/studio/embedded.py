"""The Label Studio that LexiScan installs and runs itself. Its pins clash with ours, so it has its own environment."""

import hmac
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from filelock import FileLock

from annotation.errors import RefusedError
from lexiscan.site.home import secret

VERSION = "1.23.2"
HERE = Path(__file__).parent
# Label Studio writes its address into its page. The gateway swaps this one for the address that the browser used.
STAND_IN_URL = "http://lexiscan.invalid/studio"
CONFIDENTIAL = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "LOCAL_FILES_SERVING_ENABLED": "false",
    "CONVERTER_DOWNLOAD_RESOURCES": "false",
    "ALLOWED_HOSTS": "127.0.0.1",
    "CORS_ALLOW_ALL_ORIGINS": "false",
}


def environment_folder() -> Path:
    return settings.STUDIO_ENVIRONMENTS / f"label-studio-{VERSION}"


def data_folder() -> Path:
    return settings.HOME / "studio" / VERSION


def _port_file() -> Path:
    return settings.HOME / "studio" / "port.json"


def studio_announce(port: int) -> None:
    """Tell the other processes of this home where Label Studio listens, for as long as this one lives."""
    _port_file().write_text(json.dumps([port, os.getpid(), _identity(os.getpid())]))


def _identity(pid: int) -> list[str]:
    return psutil.Process(pid).cmdline()


def studio_port() -> int | None:
    """The built-in Label Studio's port. None once it has gone, since a stranger may have the port by then."""
    try:
        port, pid, identity = json.loads(_port_file().read_text())
        return port if _identity(pid) == identity else None
    except (FileNotFoundError, ValueError, psutil.Error):
        return None


def studio_url() -> str | None:
    """Where it runs as a service of its own, or else under `lexiscan serve`. None if that is not running."""
    if settings.STUDIO_URL:
        return settings.STUDIO_URL
    port = studio_port()
    return f"http://127.0.0.1:{port}" if port else None


def _credential(name: str) -> str:
    if settings.STUDIO_SECRET:
        return hmac.new(settings.STUDIO_SECRET.encode(), name.encode(), "sha256").hexdigest()
    return secret(settings.HOME, name)


def studio_token() -> str:
    return _credential("studio-token")[:40]


def studio_password() -> str:
    return _credential("studio-password")


def studio_variables(data: Path) -> dict[str, str]:
    """Label Studio's environment. It inherits nothing that it might read as a setting, such as HOST or DEBUG."""
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG", "TMPDIR") if name in os.environ}
    ours = {**CONFIDENTIAL, "HOST": STAND_IN_URL, "BASE_DATA_DIR": str(data), "LOG_LEVEL": "WARNING"}
    if settings.STUDIO_URL:
        ours["ALLOWED_HOSTS"] += f",{urlsplit(settings.STUDIO_URL).hostname}"
    return inherited | {f"LABEL_STUDIO_{name}": value for name, value in ours.items()}


def _run(command: list[str | Path], *, environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RefusedError(f"Label Studio could not be installed:\n{done.stderr[-2000:]}")


def studio_install(say: Callable[[str], None]) -> None:
    """Install Label Studio, and migrate one empty database that every home can copy."""
    folder = environment_folder()
    if (folder / "empty.sqlite3").exists():  # before the lock, which a read-only image cannot take
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / "empty.sqlite3").exists():
            return
        say(f"Installing Label Studio {VERSION} in {folder}. This happens once and takes a few minutes.")
        uv, python = [sys.executable, "-m", "uv", "--no-config"], folder / "bin" / "python"
        _run([*uv, "venv", "--clear", "--python", sys.executable, folder])
        packages: list[str | Path] = [f"label-studio=={VERSION}", "gunicorn", "--constraints", HERE / "constraints.txt"]
        _run([*uv, "pip", "install", "--compile-bytecode", "--python", python, *packages])
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            _run([python, "-P", HERE / "bootstrap.py"], environment=studio_variables(Path(scratch)))
            Path(scratch, "label_studio.sqlite3").rename(folder / "empty.sqlite3")
