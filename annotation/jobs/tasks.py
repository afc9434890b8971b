"""The Celery task."""

import os
import time
from typing import Any

from celery.signals import celeryd_after_setup, worker_process_init

from annotation.job_registry import Queue
from annotation.jobs.queues import due_jobs, queue_wake
from annotation.jobs.runner import job_run_next
from annotation.jobs.watch import watch_start
from lexiscan.site.celery import app

# How long a worker stays with one queue before its other queues or an order to stop get a turn.
SHORT_TURN_SECONDS, LONG_TURN_SECONDS = 2, 15


@celeryd_after_setup.connect
def _hand_down_queues(**_: Any) -> None:
    """A pool process that is spawned, as on macOS, inherits the environment but not the app's state."""
    os.environ["LEXISCAN_WORKER_QUEUES"] = ",".join(sorted(app.amqp.queues.consume_from))


def _own_queues() -> list[str]:
    return os.environ["LEXISCAN_WORKER_QUEUES"].split(",")


@worker_process_init.connect
def _start_watching(**_: Any) -> None:
    watch_start(_own_queues())


@app.task(name="work")
def work(name: str) -> None:
    queue = Queue(name)
    end = time.monotonic() + (SHORT_TURN_SECONDS if len(_own_queues()) > 1 else LONG_TURN_SECONDS)
    while job_run_next(due_jobs(queue), patient=True):
        if time.monotonic() > end:
            queue_wake(queue)
            return
