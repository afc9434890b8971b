"""What `lexiscan serve` costs while nobody uses it, and how soon work starts after that.

    python -m benchmarks.idle [--projects 200] [--seconds 60] [--home FOLDER]

Each project has one contract. `--home` keeps them for another run.
"""

import argparse
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil

from tests.support.server import Server, wait_for

FILL = """
from annotation.models import Project
from annotation.projects.services import project_create
from tests.support.projects import ingest
for number in range(Project.objects.count(), {projects}):
    text = f"This Agreement is made on March 4, 2024 between Vendor {{number}} LLC and Buyer Inc."
    ingest(project_create(name=f"Deal {{number}}"), text)
"""
SETTLE_SECONDS = 75


def processes_of(server: Server) -> list[psutil.Process]:
    return [psutil.Process(server.process.pid), *server.descendants()]


def cpu_seconds(server: Server) -> float:
    """With those of the processes that have ended."""
    total = 0.0
    for process in processes_of(server):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def is_busy(server: Server) -> bool:
    lines = server.api.get(f"{server.url}/metrics", headers={"Authorization": "Bearer idle"}).text.splitlines()
    return any(float(line.split()[-1]) for line in lines if line.startswith(("lexiscan_queue_d", "lexiscan_jobs_r")))


def wait_until_quiet(server: Server) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < SETTLE_SECONDS:
        time.sleep(3)
        if is_busy(server):
            quiet_since = time.monotonic()


def start_delay(server: Server) -> float:
    """Seconds from an upload until a worker has begun to read it."""
    sent = time.time()
    (intake,) = server.post("projects/deal-0/documents/", files=[("file", ("new.txt", f"Deed {sent}."))])["files"]
    started_at = wait_for(lambda: server.get(f"projects/deal-0/jobs/{intake['job']}/")["started_at"], "the job")
    server.finished("deal-0", intake["job"])
    return datetime.fromisoformat(started_at).timestamp() - sent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(options.home or Path(scratch, "home"))
        server.environment["LEXISCAN_METRICS_TOKEN"] = "idle"
        server.run("shell", "--no-imports", "-c", FILL.format(projects=options.projects))
        server.start()
        try:
            wait_until_quiet(server)
            before = cpu_seconds(server)
            time.sleep(options.seconds)
            print(f"{(cpu_seconds(server) - before) * 60 / options.seconds:.2f} CPU seconds a minute")
            memory = [process.memory_full_info() for process in processes_of(server)]
            resident, shared_once = (sum(getattr(one, kind) for one in memory) / 1e6 for kind in ("rss", "pss"))
            print(f"{resident:.0f} MB resident in {len(memory)} processes; {shared_once:.0f} MB with shared pages once")
            print(f"work starts after {start_delay(server):.2f} s, and the next after {start_delay(server):.2f} s")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
