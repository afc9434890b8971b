"""Every worker's process keeps watch: it gives signs of life, and mends what a dead neighbour left behind."""

import logging
import os
import socket
import threading
import time
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from annotation.jobs.logs import logs_trim
from annotation.jobs.runner import HEARTBEAT_SECONDS
from annotation.jobs.services import STALE_AFTER, is_alive, jobs_sweep
from annotation.models.jobs import Heartbeat

logger = logging.getLogger(__name__)

SCHEDULER = "scheduler"
FORGET_AFTER = timedelta(hours=1)


def heartbeat_record(name: str, queues: Sequence[str] = ()) -> None:
    heartbeat = Heartbeat(name=name, queues=list(queues), gpu=settings.GPU_WORKER, seen_at=timezone.now())
    fields = ["queues", "gpu", "seen_at"]
    Heartbeat.objects.bulk_create([heartbeat], update_conflicts=True, unique_fields=["name"], update_fields=fields)


def _fresh_heartbeats() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - STALE_AFTER)


def live_workers() -> list[Heartbeat]:
    """One for each process that runs jobs."""

    def died_here(heartbeat: Heartbeat) -> bool:
        pid, _, host = heartbeat.name.partition("@")
        return host == socket.gethostname() and not is_alive(int(pid))

    return [heartbeat for heartbeat in _fresh_heartbeats().exclude(name=SCHEDULER) if not died_here(heartbeat)]


def scheduler_is_alive() -> bool:
    return _fresh_heartbeats().filter(name=SCHEDULER).exists()


def heartbeats_prune() -> None:
    Heartbeat.objects.filter(seen_at__lt=timezone.now() - FORGET_AFTER).exclude(name=SCHEDULER).delete()


def watch_start(queues: Sequence[str]) -> None:
    threading.Thread(target=_watch, args=[queues], daemon=True).start()


def _watch(queues: Sequence[str]) -> None:
    rounds_in_touch = 0
    while True:
        try:
            logs_trim()
            heartbeat_record(f"{os.getpid()}@{socket.gethostname()}", queues)
            # Nobody could give a heartbeat while the database was away, so the others get time to catch up.
            jobs_sweep(trust_silence=rounds_in_touch >= 3)
            rounds_in_touch += 1
        except Exception:
            if rounds_in_touch:
                logger.exception("The worker has lost touch with the database.")
            rounds_in_touch = 0
        finally:
            connection.close()
        time.sleep(HEARTBEAT_SECONDS)
