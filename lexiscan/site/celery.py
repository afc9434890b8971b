"""The Celery app, and the upkeep of its embedded broker."""

import os
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lexiscan.site.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# As a transport option this would be passed on to SQLAlchemy, which rejects it.
Transport.polling_interval = 0.25

app = Celery("lexiscan", include=["annotation.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def broker_is_embedded() -> bool:
    return settings.CELERY_BROKER_URL.startswith("sqla+sqlite")


def broker_prepare(queues: list[str]) -> None:
    """Create the embedded broker's tables before several processes race to."""
    if not broker_is_embedded():
        return
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=60)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in queues:
            connection.default_channel.queue_declare(queue)


def broker_tidy() -> None:
    """The SQLAlchemy transport keeps delivered messages for ever."""
    if not broker_is_embedded():
        return
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=60)) as database, database:
        database.execute("DELETE FROM kombu_message WHERE NOT visible")
