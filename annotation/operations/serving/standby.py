"""Runs each queue's worker only while there is work for it. An idle site then holds no model in memory."""

import time

from django import db
from django.conf import settings

from annotation.job_registry import Queue
from annotation.jobs.queues import busy_queues
from annotation.operations.serving.supervisor import Child


class Standby:
    def __init__(self, workers: dict[Queue, Child]) -> None:
        self.workers = workers
        self.busy_at = dict.fromkeys(workers, 0.0)

    def adjust(self) -> None:
        """Want a worker as soon as a job waits for it, and until its queue has been empty for a while."""
        try:
            busy = busy_queues()
        except db.Error:
            db.connection.close()
            return
        now = time.monotonic()
        for queue, worker in self.workers.items():
            if queue in busy:
                self.busy_at[queue] = now
            lately = queue in busy or now - self.busy_at[queue] < settings.WORKER_IDLE_SECONDS
            worker.wanted = busy.get(queue, False) or (worker.wanted and lately)
