"""Work for a worker process, which has to import it."""

import os

from lexiscan.record import Record


def crash_on_bad_files(source):
    if "bad" in source.name:
        os._exit(9)
    return Record(source.name)
