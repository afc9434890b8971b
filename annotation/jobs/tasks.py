"""The two Celery tasks."""

import logging

from django.utils.module_loading import import_string

from annotation.jobs.registry import POLLS
from annotation.jobs.runner import job_run
from annotation.jobs.services import jobs_sweep
from lexiscan.site.celery import app, broker_tidy

logger = logging.getLogger(__name__)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    job_run(job_id)


@app.task(name="tick")
def tick() -> None:
    for step in (jobs_sweep, *map(import_string, POLLS), broker_tidy):
        try:
            step()
        except Exception:
            logger.exception("%s failed, and will be tried again at the next tick.", step.__name__)
