import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.errors import RefusedError
from annotation.job_registry import Queue
from annotation.jobs.outages import HOME_READ_ONLY
from annotation.management import base
from annotation.operations.gpu import FIX, gpu_name
from annotation.operations.serving.alone import scaled_settings_check
from annotation.operations.serving.children import worker_command
from lexiscan.site.celery import broker_prepare


class Command(base.Command):
    help = "Run background jobs. `lexiscan serve` starts its own workers; this adds one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        choices = [queue.value for queue in Queue]
        parser.add_argument("--queue", action="append", choices=choices, help="repeat it; by default, all of them")
        load = parser.add_mutually_exclusive_group()
        load.add_argument("--jobs", type=int, default=1, metavar="N", help="jobs to run at once (1)")
        load.add_argument(
            "--gpu", nargs="?", const="", metavar="DEVICE", help="train on this GPU (the first), one job at a time"
        )

    def handle(self, *args: Any, queue: list[str] | None, jobs: int, gpu: str | None, **options: Any) -> None:
        if settings.STUDIO_URL:
            scaled_settings_check()
        if not os.access(settings.HOME / "database", os.W_OK):
            raise RefusedError(HOME_READ_ONLY)
        environment = dict(os.environ)
        if gpu is not None:
            device = gpu or environment.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
            environment |= {"CUDA_VISIBLE_DEVICES": device, "LEXISCAN_GPU_WORKER": "true"}
            if settings.DEVICE == "cpu":
                raise RefusedError("LEXISCAN_DEVICE is cpu. Leave out --gpu, or change the setting.")
            try:
                gpu_name(environment)
            except RefusedError as error:
                raise RefusedError(f"{error} {FIX}") from error
        broker_prepare(list(Queue))
        command = worker_command(queue or (list(Queue) if gpu is None else [Queue.TRANSFORMER, Queue.TRAIN]), jobs)
        os.execve(command[0], command, environment)
