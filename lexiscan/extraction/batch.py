"""Extracting many files on several cores."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.connection import wait

from lexiscan.reading import Source
from lexiscan.record import Record

Work = Callable[[Source], Record]

_AHEAD = 16
"""Files handed out for each worker, so that a slow scan does not leave the others idle."""


def extract_all(sources: Iterable[Source], work: Work, jobs: int) -> Generator[Record, None, None]:
    """Yield the records in input order. `work` must be picklable. A worker's crash fails only its own file."""
    remaining = iter(sources)
    while True:
        pending: deque[tuple[Source, Future[Record] | None]] = deque()
        try:
            yield from _run(remaining, work, jobs, pending)
            return
        except BrokenProcessPool:
            pass
        # Nothing says which file did it, but it is among the first that are unfinished: those run alone.
        for _ in range(jobs):
            while pending and _is_finished(future := pending[0][1]) and future:
                pending.popleft()
                yield future.result()
            if pending:
                yield _run_alone(pending.popleft()[0], work)
        remaining = chain([source for source, _ in pending], remaining)


def _run(
    sources: Iterable[Source], work: Work, jobs: int, pending: deque[tuple[Source, Future[Record] | None]]
) -> Generator[Record, None, None]:
    """Whatever has been taken from `sources` but not yielded is left in `pending`."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    try:
        while True:
            for source in islice(sources, jobs * _AHEAD - len(pending)):
                pending.append((source, None))
                pending[-1] = source, pool.submit(work, source)
            if not pending or (future := pending[0][1]) is None:
                return
            record = future.result()
            pending.popleft()
            yield record
    finally:
        pool.shutdown(cancel_futures=True)


def _run_alone(source: Source, work: Work) -> Record:
    with suppress(BrokenProcessPool):
        (record,) = _run(iter([source]), work, 1, deque())
        return record
    return Record.failed(source.name, "The process reading this file crashed or ran out of memory.")


def _is_finished(future: Future[Record] | None) -> bool:
    return future is not None and future.done() and not future.cancelled() and future.exception() is None


def _start_worker() -> None:
    """A worker ends quietly at Ctrl-C, and does not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
