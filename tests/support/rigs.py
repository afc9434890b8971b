"""The two set-ups, and what can be done to them. Only processes and folders that a rig has made are touched."""

import os
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.server import Server, wait_for, wait_for_end
from tests.support.stack import Stack

POISON = Path(__file__).parent / "poison"


def with_poison(environment):
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(POISON), environment.get("PYTHONPATH")]))}


@contextmanager
def small_disk(folder, megabytes):
    """A file system in memory at this folder. It needs root."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "tmpfs", folder], check=True)
    try:
        yield Path(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Rig:
    server: Server
    disk = None
    """A `small_disk` that holds all of the set-up's files. Without one, a limit on file sizes stands in for it."""

    @contextmanager
    def disk_full(self):
        if self.disk is None:
            self._limit_file_sizes(0)
            try:
                yield
            finally:
                self._limit_file_sizes(resource.RLIM_INFINITY)
            return
        assert self.disk.is_mount()
        ballast = self.disk / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(2**20))
            yield
        finally:
            ballast.unlink()

    def _limit_file_sizes(self, most):
        for _ in range(2):  # for a process that was forked meanwhile
            for process in self.server.descendants():
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))

    def tend(self):
        """Start again what has ended by itself."""


class Embedded(Rig):
    """Its broker and its database are files, so the nearest faults are lost messages and a kill of all that runs."""

    def __init__(self, folder, disk=None):
        self.server, self.disk = Server(folder / "home"), disk
        (folder / "tmp").mkdir()
        self.server.environment |= with_poison(os.environ) | {"TMPDIR": str(folder / "tmp")}

    def kill(self, part, queue):
        if part == "database":
            processes = self.server.descendants()
            self.server.stop(signal.SIGKILL)
            wait_for_end(processes)
            self.server.start()
            return
        if part == "broker":
            with closing(sqlite3.connect(self.server.home / "database" / "broker.sqlite3", timeout=60)) as broker:
                broker.execute("DELETE FROM kombu_message")
                broker.commit()
        words = {
            "worker": f"--queues {queue}",
            "site": "lexiscan.site.wsgi",
            "broker": "service scheduler",
            "label-studio": "lexiscan_bootstrap",
        }
        wait_for(lambda: self.server.kill(words[part]), f"the {part} to be running")


class PoisonedStack(Stack):
    def environment_of(self, name):
        return super().environment_of(name) | (with_poison(os.environ) if name.startswith(("worker", "site")) else {})


class Scaled(Rig):
    DOWN_SECONDS = 8

    def __init__(self, disk=None):
        self.server, self.disk = PoisonedStack(), disk

    def kill(self, part, queue):
        name = f"worker-{queue}" if part == "worker" else part
        self.server.down(name)
        time.sleep(self.DOWN_SECONDS)
        self.server.launch(name)

    def tend(self):
        for name, process in list(self.server.processes.items()):
            if process.poll() is not None:
                self.server.down(name)
                self.server.launch(name)
