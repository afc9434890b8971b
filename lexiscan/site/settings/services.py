"""The database, the broker, the file store and Label Studio. Each is embedded unless a variable gives its address."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from lexiscan.site.settings.environment import HOME, env, whole_number

SHORTEST_SECRET = 32


def _address(name: str, *schemes: str) -> str:
    url = env.str(name, "").strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in schemes and parts.port != 0
    except ValueError:
        sound = False
    if url and not sound:
        # The value may hold a password, so it is not shown.
        raise ImproperlyConfigured(
            f"{name} must be an address that starts with {' or '.join(f'{scheme}://' for scheme in schemes)}. "
            "Write any punctuation in its password as in a URL, such as %23 for #."
        )
    return url


def _needed(name: str, beside: str) -> str:
    if value := env.str(name, "").strip():
        return value
    raise ImproperlyConfigured(f"{beside} is set, so {name} must be too.")


def _database() -> dict[str, Any]:
    if url := _address("LEXISCAN_DATABASE_URL", "postgres", "postgresql"):
        server = env.db_url_config(url)
        return server | {"OPTIONS": {"connect_timeout": 10} | server.get("OPTIONS", {}), "CONN_HEALTH_CHECKS": True}
    file = HOME / "database" / "lexiscan.sqlite3"
    if file.exists() and not os.access(file.parent, os.W_OK):
        # So that a home on a failing disk can still be backed up. SQLite must be told that there is no log to open.
        mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{file.as_uri()}?{mode}"}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": file,
        # Without IMMEDIATE, a transaction that reads and then writes fails whenever another process wrote first.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL;PRAGMA secure_delete=ON;",
        },
        "TEST": {"NAME": HOME / "database" / "test.sqlite3"},
    }


def _file_store() -> dict[str, Any]:
    if not S3_URL:
        if env.str("LEXISCAN_S3_BUCKET", ""):
            _needed("LEXISCAN_S3_URL", "LEXISCAN_S3_BUCKET")
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    from botocore.config import Config

    options = {
        # With an address and keys given, the client has no cause to ask a cloud's metadata service.
        "endpoint_url": S3_URL,
        "bucket_name": _needed("LEXISCAN_S3_BUCKET", "LEXISCAN_S3_URL"),
        "access_key": _needed("LEXISCAN_S3_ACCESS_KEY", "LEXISCAN_S3_URL"),
        "secret_key": _needed("LEXISCAN_S3_SECRET_KEY", "LEXISCAN_S3_URL"),
        "security_token": None,
        "session_profile": None,
        "region_name": env.str("LEXISCAN_S3_REGION", "us-east-1"),
        "file_overwrite": False,
        # A type guessed from a name such as `.gz` has some servers unpack the file as they send it.
        "object_parameters": {"ContentType": "application/octet-stream"},
        "max_memory_size": 16 * 2**20,
        "client_config": Config(
            defaults_mode="standard",
            connect_timeout=10,
            proxies={},
            s3={"addressing_style": "path"},
            request_checksum_calculation="when_required",
        ),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


DATABASES = {"default": {"CONN_MAX_AGE": 60} | _database()}

MEDIA_ROOT = HOME / "files"
S3_URL = _address("LEXISCAN_S3_URL", "https", "http")
STORAGES = {
    "default": _file_store(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REDIS_URL = _address("LEXISCAN_BROKER_URL", "redis", "rediss")
BROKER_FILE = HOME / "database" / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}"
if REDIS_URL.startswith("rediss:"):
    # Without this, Celery accepts any certificate. Options in the address replace it, and redis-py then checks too.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
# Messages only wake workers. With acks, one that failed in an outage would hold its worker's slot for ever.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    {"socket_connect_timeout": 3, "socket_timeout": 3, "socket_keepalive": True, "ack_emulation": False}
    if REDIS_URL
    else {"connect_args": {"timeout": 60}}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_IMPORTS = ["annotation.jobs.liveness"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
# A job outlives its message, so a broker's restart need not stop it.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
WORKER_IDLE_SECONDS = whole_number("LEXISCAN_WORKER_IDLE_SECONDS", 60)

STUDIO_ENVIRONMENTS = Path(env.str("LEXISCAN_STUDIO_ENVIRONMENTS", "~/.cache/lexiscan")).expanduser()
STUDIO_URL = _address("LEXISCAN_STUDIO_URL", "http", "https").rstrip("/")
STUDIO_SECRET = _needed("LEXISCAN_STUDIO_SECRET", "LEXISCAN_STUDIO_URL") if STUDIO_URL else ""
if STUDIO_URL and len(STUDIO_SECRET) < SHORTEST_SECRET:
    raise ImproperlyConfigured(f"LEXISCAN_STUDIO_SECRET must have at least {SHORTEST_SECRET} characters.")
