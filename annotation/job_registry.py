"""The kinds of job, and the checks that the scheduler repeats.

Apps register them by dotted path, so that starting Django imports none of the heavy code behind them.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self


class Queue(StrEnum):
    """Each has its own worker, so that slow work never stands in front of quick work."""

    QUICK = "quick"
    READ = "read"
    SCAN = "scan"
    TRAIN = "train"
    TRANSFORMER = "transformer"


class JobKind(StrEnum):
    """The base of each app's table of jobs. A member is equal to the name that is stored in `Job.kind`."""

    label: str
    handler: str
    """Takes a `JobContext` and returns the job's result. It must be safe to run twice."""
    queue: Queue
    on_failure: str
    """Takes the job, once it has failed for good or was cancelled."""

    def __new__(cls, name: str, label: str, handler: str, queue: Queue = Queue.QUICK, on_failure: str = "") -> Self:
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.label = label
        kind.handler = handler
        kind.queue = queue
        kind.on_failure = on_failure
        return kind


JOB_KINDS: dict[str, JobKind] = {}
POLLS: list[str] = []
"""Each looks at the whole site every few seconds, so it must be one cheap query."""
PROJECT_POLLS: list[str] = []
"""Each takes a project that has changed, and queues the jobs that are due in it. See `annotation.jobs.polls`."""


def register(kinds: type[JobKind], polls: Iterable[str] = (), project_polls: Iterable[str] = ()) -> None:
    """Add an app's table of jobs, and the polls that the scheduler calls."""
    JOB_KINDS.update({kind.value: kind for kind in kinds})
    POLLS.extend(polls)
    PROJECT_POLLS.extend(project_polls)


def kinds_in(queue: Queue) -> list[str]:
    return [kind.value for kind in JOB_KINDS.values() if kind.queue == queue]
