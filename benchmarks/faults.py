"""Makes each part fail during ingest, sync and training, while two scripted annotators label.

    python -m benchmarks.faults embedded|scaled [--mount] [--rounds 1]

Every accepted contract must end as one record, each poisoned file as one clear failure, and every answer that was
acknowledged must be in the history exactly once. `scaled` runs the services of compose.yml as plain processes.
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from tests.support.faults import QUEUES, FaultRun
from tests.support.rigs import Embedded, Scaled, small_disk

PARTS = ("worker", "site", "broker", "label-studio", "database", "disk", "storage")
DISK_MEGABYTES = 1000


def logs_keep(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for pattern in ("*.log", "*/*.log", "home/logs/*.log"):
        for log in source.glob(pattern):
            shutil.copy(log, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=["embedded", "scaled"])
    parser.add_argument("--mount", action="store_true", help="fill a small disk, as root; else limit the size of files")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--part", action="append", choices=PARTS, help="only this one; repeat it for more")
    parser.add_argument("--during", action="append", choices=QUEUES, help="likewise")
    parser.add_argument("--logs", type=Path, metavar="FOLDER", help="keep the logs there")
    options = parser.parse_args()
    parts = options.part or [part for part in PARTS if part != "storage" or options.setup == "scaled"]
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o711)
        disk = held.enter_context(small_disk(folder, DISK_MEGABYTES)) if options.mount else None
        tempfile.tempdir = str(folder)
        rig = Embedded(folder, disk) if options.setup == "embedded" else Scaled(disk)
        held.callback(lambda: rig.server.stop())
        if options.logs:
            held.callback(logs_keep, folder, options.logs)
        rig.server.start()
        run, began = FaultRun(rig, folder), time.monotonic()
        with run.people_labelling():
            run.upload_poison()
            for _, activity, part in product(range(options.rounds), options.during or QUEUES, parts):
                print(f"{time.monotonic() - began:4.0f} s  {part} during {activity}", file=sys.stderr)
                run.strike(part, activity)
        counts, wrong = run.settle()
    print(", ".join(f"{name} {count}" for name, count in counts.items()))
    print(f"Uploads to a full disk were answered: {dict(run.in_full_disk)}")
    print(f"Lost, doubled or wrongly failed: {len(wrong)}", *wrong, sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
