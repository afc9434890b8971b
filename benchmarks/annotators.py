"""Scripted annotators start at the same instant and label through the gateway, by default with no time to think.

    python -m benchmarks.annotators embedded|scaled [--people 20] [--tasks 25] [--pause SECONDS]

No call may fail, no task may go to two people, and a sentence may only as the second opinion that the project asks for.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.kills import numbered_contract
from tests.support.server import Server
from tests.support.shifts import crowd_faults, crowd_labels
from tests.support.stack import Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=["embedded", "scaled"])
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--tasks", type=int, default=25, help="for each person")
    parser.add_argument("--pause", type=float, default=0, help="the time to read a task")
    parser.add_argument("--retrain-after", type=int, default=0, metavar="LABELS", help="by default, never")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder, "home")) if options.setup == "embedded" else Stack()
        try:
            contract = numbered_contract(Path(folder), 3 * options.people * options.tasks)
            slug = server.start().project("Crowd", [contract], retrain_after=options.retrain_after)
            names = [f"annotator-{number + 1}" for number in range(options.people)]
            people = {name: server.annotator(slug, name) for name in names}
            began = time.monotonic()
            shifts = crowd_labels(people, options.tasks, options.pause)
            wall = time.monotonic() - began
            faults, doubled = crowd_faults(server, slug, shifts)
        finally:
            server.stop()
    answers = sum(len(shift.tasks) for shift in shifts.values())
    waits = statistics.quantiles([seconds for shift in shifts.values() for seconds in shift.seconds], n=20)
    print(f"{len(shifts)} people gave {answers} answers in {wall:.0f} s; {doubled} sentences got a second opinion.")
    print(f"From Submit to the next task: median {waits[9]:.2f} s, 95th percentile {waits[18]:.2f} s.")
    print(f"Errors, and tasks or answers lost or doubled: {len(faults)}", *faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
