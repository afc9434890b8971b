"""On PYTHONPATH, this has every process of LexiScan react to three marked files as to a bug in a parser."""

import os
import signal

from lexiscan.reading import reader

identify = reader.identify


def identify_or_die(data, name):
    if data.startswith(b"POISON raises"):
        raise ValueError(data.decode())
    if data.startswith(b"POISON takes its worker"):  # as when a container runs out of memory
        import psutil

        worker = psutil.Process().parent()
        if "--queues" in worker.cmdline():
            for process in [worker, *worker.children()]:
                if process.pid != os.getpid():
                    process.kill()
    if data.startswith(b"POISON"):
        os.kill(os.getpid(), signal.SIGKILL)
    return identify(data, name)


reader.identify = identify_or_die
