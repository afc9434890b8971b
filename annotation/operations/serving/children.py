"""The command lines of the site, Label Studio, the workers and the scheduler."""

import os
import shutil
import socket
import sys
from collections.abc import Sequence

from django.conf import settings

from annotation.job_registry import Queue
from annotation.operations.serving.supervisor import Child
from annotation.studio.embedded import (
    HERE,
    data_folder,
    environment_folder,
    studio_password,
    studio_token,
    studio_variables,
)
from lexiscan.site import log_format


def studio_child(listener: socket.socket) -> Child:
    # Alone in a folder, because our modules' names would hide some of Label Studio's.
    launcher = settings.HOME / "cache" / "studio-launcher"
    launcher.mkdir(exist_ok=True)
    shutil.copy(HERE / "bootstrap.py", launcher / "lexiscan_bootstrap.py")
    shutil.copy(log_format.__file__, launcher / "lexiscan_log_format.py")
    own = {
        "LEXISCAN_STUDIO_TOKEN": studio_token(),
        "LEXISCAN_STUDIO_PASSWORD": studio_password(),
        "LEXISCAN_STUDIO_EMPTY": str(environment_folder() / "empty.sqlite3"),
    }
    command = [
        str(environment_folder() / "bin" / "python"),
        *("-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", "--threads", "4", "--timeout", "300"),
        *("--graceful-timeout", "2", "--no-control-socket", "--pythonpath", str(launcher)),
        # Longer than clients keep an idle connection, so that none is closed just as it is used again.
        *("--keep-alive", "75", "lexiscan_bootstrap:application()"),
    ]
    return Child("label-studio", command, studio_variables(data_folder()) | own, listener)


PYTHON = [sys.executable, "-P", "-m"]
CELERY = [*PYTHON, "celery", "--quiet", "--app", "lexiscan.site.celery"]
SITE_THREADS = 12


def worker_command(queues: Sequence[str], jobs: int) -> list[str]:
    options = ["--queues", ",".join(queues), "--concurrency", str(jobs), "--hostname", f"{queues[0]}@%h"]
    return [*CELERY, "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"]


def _environment(**more: str) -> dict[str, str]:
    return os.environ | {"LEXISCAN_HOME": str(settings.HOME)} | more


def site_child(listener: socket.socket, host_names: Sequence[str] = (), *, grace_seconds: int = 2) -> Child:
    command = [
        *(*PYTHON, "gunicorn", "--bind", f"fd://{listener.fileno()}", "--threads", str(SITE_THREADS)),
        *(
            "--timeout",
            "300",
            "--keep-alive",
            "75",
            "--graceful-timeout",
            str(grace_seconds),
            "--no-control-socket",
            "lexiscan.site.wsgi",
        ),
    ]
    allowed = ",".join([*settings.ALLOWED_HOSTS, *host_names])
    return Child("site", command, _environment(LEXISCAN_ALLOWED_HOSTS=allowed), listener)


def worker_children() -> dict[Queue, Child]:
    """The worker process of each queue. They give way to the site and Label Studio, so that labelling stays quick."""
    readers = min(os.cpu_count() or 1, 8)
    jobs_and_niceness = {
        Queue.QUICK: (2, 5),
        Queue.READ: (readers, 10),
        Queue.SCAN: (1, 19),
        Queue.TRAIN: (1, 8),
        Queue.TRANSFORMER: (1, 19),
    }
    return {
        queue: Child(f"worker-{queue}", worker_command([queue], jobs), _environment(), niceness=niceness, wanted=False)
        for queue, (jobs, niceness) in jobs_and_niceness.items()
    }


def scheduler_child() -> Child:
    return Child("scheduler", [*PYTHON, "lexiscan", "service", "scheduler", "--standby"], _environment(), niceness=5)
