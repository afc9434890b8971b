"""Reads a project's waiting files without a server: in child processes, so that a crash costs only its own file."""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from django.db import connections
from django.db.models import QuerySet

from annotation.job_registry import Queue
from annotation.job_table import READING_JOBS
from annotation.jobs.queues import due_jobs
from annotation.jobs.runner import job_run_next
from annotation.jobs.services import jobs_recover, may_start_here
from annotation.models import Job, Project


class WorkerPool:
    def __init__(self, project: Project, size: int) -> None:
        self.project, self.size = project, size
        self.children: list[BaseProcess] = []

    def _due(self, queue: Queue) -> QuerySet[Job]:
        return due_jobs(queue).filter(project=self.project, kind__in=READING_JOBS)

    def _work(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive():
            if not (job_run_next(self._due(Queue.READ)) or job_run_next(self._due(Queue.SCAN))):
                return

    def replenish(self) -> None:
        """Replace the children that have ended, as long as there is work for them."""
        self.children = [child for child in self.children if child.is_alive()]
        if len(self.children) < self.size:
            jobs_recover()
            job = self._due(Queue.READ).first() or self._due(Queue.SCAN).first()
            if job and may_start_here(job):
                connections.close_all()
                self.children.append(multiprocessing.get_context("fork").Process(target=self._work))
                self.children[-1].start()


@contextmanager
def worker_pool(project: Project, size: int) -> Iterator[WorkerPool]:
    """Start processes that read the project's files, for the length of the block."""
    pool = WorkerPool(project, size)
    try:
        yield pool
    finally:
        for child in pool.children:
            child.kill()
            child.join()
        jobs_recover(blame=False, trust_silence=False)
