"""Ends a process whose parser hangs. The file then fails like one that crashes, and the worker is free for others."""

import faulthandler
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lexiscan.reading.settings import CONVERSION_TIME, PAGE_TIME

STDERR = 2


@contextmanager
def exit_on_stall() -> Iterator[Callable[[], None]]:
    """End the process if the block stops making progress.

    Gives a function to call at every sign of progress. The timer needs no Python code to run, and logs where.
    """
    seconds = 2 * (PAGE_TIME.value + CONVERSION_TIME.value)

    def rewind() -> None:
        faulthandler.dump_traceback_later(seconds, exit=True, file=STDERR)

    rewind()
    try:
        yield rewind
    finally:
        faulthandler.cancel_dump_traceback_later()
