import os
from argparse import ArgumentParser
from typing import Any

from annotation.jobs.registry import Queue
from annotation.management import base
from annotation.serving.children import worker_command
from lexiscan.site.celery import broker_prepare


class Command(base.Command):
    help = "Run background jobs. `lexiscan serve` starts its own workers; this adds one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        choices = [queue.value for queue in Queue]
        parser.add_argument("--queue", action="append", choices=choices, help="repeat it; by default, all of them")
        parser.add_argument("--jobs", type=int, default=1, metavar="N", help="jobs to run at once (1)")

    def handle(self, *args: Any, queue: list[str] | None, jobs: int, **options: Any) -> None:
        broker_prepare(list(Queue))
        command = worker_command(queue or list(Queue), jobs)
        os.execv(command[0], command)
