"""Keeps child processes alive, and takes all of them along when it stops."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

PR_SET_PDEATHSIG = 1
GRACE_SECONDS = 5
LONGEST_RESTART_DELAY = 30
STEADY_AFTER_SECONDS = 60


@dataclass
class Child:
    name: str
    command: list[str]
    environment: dict[str, str]
    listener: socket.socket | None = None
    niceness: int = 0
    wanted: bool = True
    """Without it, the child is not started, and one that runs is asked to finish its work and end."""
    asked_to_end: bool = field(default=False, init=False)
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    started_at: float = field(default=0.0, init=False)
    restart_at: float = field(default=0.0, init=False)
    quick_deaths: int = field(default=0, init=False)

    def signal(self, number: int) -> None:
        """Signal the child's whole process group, which outlives a child that was killed."""
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def become(self) -> NoReturn:
        """Run in place of this process, for a container or service manager to supervise."""
        if self.listener:
            self.listener.set_inheritable(True)
        os.execve(self.command[0], self.command, self.environment)

    def prepare(self) -> None:
        os.nice(self.niceness)
        if sys.platform == "linux":
            # Holds even when the supervisor gets kill -9.
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Supervisor:
    def __init__(self, children: list[Child], *, logs: Path, say: Callable[[str], None]) -> None:
        self.children = children
        self.logs = logs
        self.say = say

    def log_of(self, child: Child) -> Path:
        return self.logs / f"{child.name}.log"

    def keep_running(self) -> None:
        """Start what is not running. A child that keeps dying is given longer and longer rests."""
        now = time.monotonic()
        for child in self.children:
            if child.process and child.process.poll() is not None:
                child.signal(signal.SIGKILL)
                child.process = None
                if not child.asked_to_end:
                    self.plan_restart(child, now)
            if child.wanted and not child.process and now >= child.restart_at:
                self.start(child)
            elif child.process and not (child.wanted or child.asked_to_end):
                child.asked_to_end = True
                child.process.terminate()

    def plan_restart(self, child: Child, now: float) -> None:
        child.quick_deaths = 1 if now - child.started_at > STEADY_AFTER_SECONDS else child.quick_deaths + 1
        child.restart_at = now + min(2 ** (child.quick_deaths - 1) - 1, LONGEST_RESTART_DELAY)
        self.say(f"{child.name} stopped and will be started again. Its log is {self.log_of(child)}")

    def start(self, child: Child) -> None:
        with self.log_of(child).open("ab") as log:
            child.process = subprocess.Popen(
                child.command,
                env=child.environment,
                cwd=self.logs,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[child.listener.fileno()] if child.listener else [],
                process_group=0,
                preexec_fn=child.prepare,
            )
        child.started_at = time.monotonic()
        child.asked_to_end = False

    def stop(self) -> None:
        """Servers may finish their requests. The others' work is made to be taken up again."""
        for child in self.children:
            child.signal(signal.SIGTERM if child.listener else signal.SIGKILL)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children:
            if child.process:
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(0.0, deadline - time.monotonic()))
                child.signal(signal.SIGKILL)
                child.process.wait()
