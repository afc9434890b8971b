"""The database, the broker, the file store and Label Studio."""

from pathlib import Path

from lexiscan.site.settings.environment import HOME, env

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "database" / "lexiscan.sqlite3",
        "CONN_MAX_AGE": 60,
        # Without IMMEDIATE, a transaction that reads and then writes fails whenever another process wrote first.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL;",
        },
        "TEST": {"NAME": HOME / "database" / "test.sqlite3"},
    }
}

MEDIA_ROOT = HOME / "files"

BROKER_FILE = HOME / "database" / "broker.sqlite3"
CELERY_BROKER_URL = f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"connect_args": {"timeout": 60}}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
CELERY_BEAT_SCHEDULE = {"tick": {"task": "tick", "schedule": 3.0, "options": {"queue": "quick", "expires": 30}}}

STUDIO_ENVIRONMENTS = Path(env.str("LEXISCAN_STUDIO_ENVIRONMENTS", "~/.cache/lexiscan")).expanduser()
