"""The two Celery tasks."""

import logging
import time
from typing import Any

from celery.signals import worker_process_init
from django import db
from django.utils.module_loading import import_string

from annotation.job_registry import POLLS, Queue
from annotation.jobs.outages import outage_behind
from annotation.jobs.queues import due_jobs, queue_wake
from annotation.jobs.runner import job_run_next, reconnect
from annotation.jobs.services import jobs_prune, jobs_sweep
from annotation.jobs.watch import SCHEDULER, heartbeat_record, heartbeats_prune, watch_start
from lexiscan.site.celery import app, broker_tidy

logger = logging.getLogger(__name__)

# How long a worker stays with one queue before its other queues, the ticks or an order to stop get a turn.
SHORT_TURN_SECONDS, LONG_TURN_SECONDS = 2, 15


def _own_queues() -> list[str]:
    return sorted(app.amqp.queues.consume_from)


@worker_process_init.connect
def _start_watching(**_: Any) -> None:
    watch_start(_own_queues())


@app.task(name="work")
def work(name: str) -> None:
    queue = Queue(name)
    shared = queue == Queue.QUICK or len(_own_queues()) > 1
    end = time.monotonic() + (SHORT_TURN_SECONDS if shared else LONG_TURN_SECONDS)
    while job_run_next(due_jobs(queue), patient=True):
        if time.monotonic() > end:
            queue_wake(queue)
            return


def _sweep() -> None:
    heartbeat_record(SCHEDULER)
    jobs_sweep(trust_silence=False)


@app.task(name="tick")
def tick() -> None:
    for step in (_sweep, *map(import_string, POLLS), jobs_prune, heartbeats_prune, broker_tidy):
        try:
            step()
        except Exception as error:
            if isinstance(error, db.Error) and (outage := outage_behind(error)):
                logger.warning("The scheduler waits. %s", outage)
                reconnect()
                return
            logger.exception("%s failed, and will be tried again at the next tick.", step.__name__)
