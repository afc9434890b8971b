"""Runs inside Label Studio's own environment, never in ours: its settings, its set-up and its WSGI app.

`label-studio start` would use Django's development server, and an SQLite mode that fails under two writers.
"""

import hmac
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ACCOUNT = "lexiscan@localhost.localdomain"


def start_django(**overrides: Any) -> None:
    import django.conf

    package = find_spec("label_studio")
    assert package
    assert package.submodule_search_locations
    sys.path.insert(0, package.submodule_search_locations[0])
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    settings = import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    settings.DATABASES["default"]["CONN_MAX_AGE"] = None
    settings.DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL;PRAGMA secure_delete=ON;",
    }
    for name, value in overrides.items():
        setattr(django.conf.settings, name, value)
    django.setup()


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection

    call_command("migrate", verbosity=0, skip_checks=True)
    connection.close()


def ensure_account() -> None:
    from django.apps import apps
    from django.db import transaction

    users: Any = apps.get_model("users.User").objects
    organizations: Any = apps.get_model("organizations.Organization")
    tokens: Any = apps.get_model("authtoken.Token").objects
    token = os.environ["LEXISCAN_STUDIO_TOKEN"]
    if tokens.filter(key=token).exists():
        return
    with transaction.atomic():
        user = users.filter(email=ACCOUNT).first() or users.create_user(email=ACCOUNT)
        user.active_organization = organizations.objects.first() or organizations.create_organization(
            created_by=user, title="LexiScan", legacy_api_tokens_enabled=True
        )
        user.set_password(os.environ["LEXISCAN_STUDIO_PASSWORD"])
        user.save()
        tokens.filter(user=user).update(key=token)


def is_sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=60)) as connection:
            connection.execute("SELECT count(*) FROM task")
            return connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False


def ensure_database() -> Path:
    """Label Studio only mirrors LexiScan's database, so one that is missing or damaged starts empty."""
    data = Path(os.environ["LABEL_STUDIO_BASE_DATA_DIR"])
    database = data / "label_studio.sqlite3"
    if not is_sound(database):
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copy(os.environ["LEXISCAN_STUDIO_EMPTY"], data / "copying")
        (data / "copying").rename(database)
    return database


def compact(database: Path) -> bool:
    """Deleted rows linger in the file and in its log until both are written anew."""
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        connection.execute("VACUUM")
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def is_lexiscan(environment: Any) -> bool:
    expected = f"Token {os.environ['LEXISCAN_STUDIO_TOKEN']}"
    return hmac.compare_digest(environment.get("HTTP_AUTHORIZATION", "").encode(), expected.encode())


def application() -> Any:
    from django.core.wsgi import get_wsgi_application

    database = ensure_database()
    start_django(LOGGING=import_module("lexiscan_log_format").logging_config(own=()))
    ensure_account()
    serve = get_wsgi_application()

    def watchful(environment: Any, start_response: Any) -> Any:
        # Open connections would go on writing to a file that is gone. A new worker starts afresh.
        if not database.exists():
            os._exit(1)
        if environment["PATH_INFO"] == "/lexiscan/compact" and is_lexiscan(environment):
            start_response("204 No Content" if compact(database) else "503 Service Unavailable", [])
            return []
        return serve(environment, start_response)

    return watchful


if __name__ == "__main__":
    start_django()
    migrate()
