"""The kinds of job, and the checks that the scheduler repeats.

Apps register them by dotted path, so that starting Django imports none of the heavy code behind them.
"""

from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    """Each has its own worker, so that slow work never stands in front of quick work."""

    QUICK = "quick"
    READ = "read"
    SCAN = "scan"
    TRAIN = "train"
    TRANSFORMER = "transformer"


@dataclass(frozen=True)
class JobKind:
    name: str
    title: str
    handler: str
    """Takes a `Run` and returns the job's result. It must be safe to run twice."""
    queue: Queue = Queue.QUICK
    on_failure: str | None = None
    """Takes the job, once it has failed for good or was cancelled."""


JOB_KINDS: dict[str, JobKind] = {}
POLLS: list[str] = []
AFTER_READ: list[str] = []


def register_job(kind: JobKind) -> None:
    JOB_KINDS[kind.name] = kind


def register_poll(path: str) -> None:
    POLLS.append(path)


def register_after_read(path: str) -> None:
    """Have a read job do more with a file while it is in memory.

    The function takes the document's row, the reader's document and its tagger inputs, outside any transaction. It
    returns None, or a function that is called in the transaction which stores the text.
    """
    AFTER_READ.append(path)


def kinds_in(queue: Queue) -> list[str]:
    return [kind.name for kind in JOB_KINDS.values() if kind.queue == queue]
