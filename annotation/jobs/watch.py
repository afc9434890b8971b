"""Workers and the scheduler keep watch: each gives heartbeats, and mends what a dead neighbour left behind."""

import logging
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NoReturn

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


def workers_by_queue() -> Counter[str]:
    """How many processes serve each queue. One that `lexiscan serve` would start for a job counts as well."""
    standby = Counter(queue for heartbeat in _fresh_heartbeats().filter(name=SCHEDULER) for queue in heartbeat.queues)
    return standby | Counter(queue for heartbeat in live_workers() for queue in heartbeat.queues)


def scheduler_is_alive() -> bool:
    return _fresh_heartbeats().filter(name=SCHEDULER).exists()


def heartbeats_prune() -> None:
    Heartbeat.objects.filter(seen_at__lt=timezone.now() - FORGET_AFTER).exclude(name=SCHEDULER).delete()


def watch_start(queues: Sequence[str]) -> None:
    threading.Thread(target=watch, args=[f"{os.getpid()}@{socket.gethostname()}", queues], daemon=True).start()


def watch(name: str, queues: Sequence[str], on_success: Callable[[], None] = lambda: None) -> NoReturn:
    """Give heartbeats and sweep, for ever."""
    rounds_in_touch = 0
    while True:
        try:
            logs_trim()
            heartbeat_record(name, queues)
            # Nobody could give a heartbeat while the database was away, so the others get time to catch up.
            jobs_sweep(trust_silence=rounds_in_touch >= 3)
            on_success()
            rounds_in_touch += 1
        except Exception:
            if rounds_in_touch:
                logger.exception("This process has lost touch with the database.")
            rounds_in_touch = 0
            connection.close()
        time.sleep(HEARTBEAT_SECONDS)
