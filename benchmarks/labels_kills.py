"""Two scripted annotators label, and syncs run, while the server's processes get kill -9 at random.

    python -m benchmarks.labels_kills [--kills 50] [--seed 0]

Every answer that was acknowledged must then be in the history exactly once, and on exactly one copy in Label Studio.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.kills import TARGETS, discrepancies, label_under_fire, numbered_contract
from tests.support.server import Server

EVERYTHING_EVERY = 25
WHOLE_SERVICE_EVERY = 6


class Killer:
    """Mostly kills the processes that do a service's work, since one that keeps dying is restarted ever more slowly."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.done: Counter[str] = Counter()

    def __call__(self, words: str) -> bool:
        number, name = self.done.total() + 1, next(name for name, target in TARGETS.items() if target == words)
        if number % EVERYTHING_EVERY == 0:
            name = "everything"
            self.server.stop(signal.SIGKILL)
            time.sleep(2)
            self.server.start()
        elif not (self.server.kill(words) if number % WHOLE_SERVICE_EVERY == 0 else self._kill_working(words)):
            return False
        self.done[name] += 1
        print(f"Kill {number}: {name}", file=sys.stderr)
        return True

    def _kill_working(self, words: str) -> int:
        killed = 0
        for process in self.server.descendants():
            with suppress(psutil.NoSuchProcess):
                if words in " ".join(process.cmdline()) and process.ppid() != self.server.process.pid:
                    process.kill()
                    killed += 1
        return killed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    victims = random.Random(options.seed).choices(list(TARGETS), k=options.kills)
    with tempfile.TemporaryDirectory() as folder:
        server, began = Server(Path(folder, "home")).start(), time.perf_counter()
        try:
            contract = numbered_contract(Path(folder), 100 * options.kills)
            slug = server.project("Kills", [contract], retrain_after=0, audit_percent=0)
            people = {name: server.annotator(slug, name) for name in ("annotator-1", "annotator-2")}
            ledgers = label_under_fire(server, slug, people, victims, killer := Killer(server), seed=options.seed)
            faults = discrepancies(server, slug, "LexiScan: Kills", ledgers)
        finally:
            server.stop()
    answers = [given for ledger in ledgers.values() for _, given in ledger.values()]
    print(f"Kills: {dict(killer.done)}, in {time.perf_counter() - began:.0f} s")
    print(f"{len(answers)} tasks got {sum(map(len, answers))} answers, skips and edits. Lost or doubled: {len(faults)}")
    for fault in faults:
        print(fault)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
