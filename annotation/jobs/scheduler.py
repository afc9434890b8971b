"""The clock of background work. Each duty has its own thread, so that a slow one holds up no other."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from django import db
from django.utils.module_loading import import_string

from annotation.job_registry import POLLS
from annotation.jobs.liveness import touch
from annotation.jobs.outages import outage_behind
from annotation.jobs.polls import polls_reset, projects_poll
from annotation.jobs.services import jobs_prune, jobs_sweep
from annotation.jobs.watch import SCHEDULER, heartbeats_prune, watch
from lexiscan.site.celery import broker_tidy

logger = logging.getLogger(__name__)

PROJECTS_SECONDS = 0.75
SWEEP_SECONDS = 3
SITE_SECONDS = 5
TIDY_SECONDS = 300


def scheduler_run(standby_queues: Sequence[str] = ()) -> NoReturn:
    """Run for ever. `standby_queues` are those for which `lexiscan serve` starts a worker when there is work."""
    duties = {_poll_projects: PROJECTS_SECONDS, _sweep: SWEEP_SECONDS, _tidy: TIDY_SECONDS}
    duties |= {import_string(path): SITE_SECONDS for path in POLLS}
    polls_reset()
    for duty, seconds in duties.items():
        threading.Thread(target=_repeat, args=[duty, seconds], daemon=True).start()
    watch(SCHEDULER, standby_queues, on_success=touch)


def _poll_projects() -> None:
    while projects_poll():
        pass


def _sweep() -> None:
    jobs_sweep(trust_silence=False)


def _tidy() -> None:
    jobs_prune()
    heartbeats_prune()
    broker_tidy()


def _repeat(duty: Callable[[], None], seconds: float) -> NoReturn:
    last_outage = None
    while True:
        outage = None
        try:
            duty()
        except Exception as error:
            outage = outage_behind(error)
            if not outage:
                logger.exception("%s failed, and will be tried again.", duty.__name__)
            elif outage != last_outage:
                logger.warning("%s waits. %s", duty.__name__, outage)
            db.connection.close()
        last_outage = outage
        time.sleep(seconds)
