"""Times labelling in Chromium: one annotator alone, and then among scripted colleagues who never pause.

    python -m benchmarks.annotators [embedded|scaled] [--people 20] [--tasks 20]

The time runs from the click on Submit until the next sentence is painted. No call may fail, no task may go to two
people, and a sentence may only as the second opinion that the project asks for.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import psutil
from playwright.sync_api import sync_playwright

from tests.support.browser import Person
from tests.support.kills import TARGETS, numbered_contract, synced
from tests.support.server import PASSWORD, Server
from tests.support.shifts import crowd_faults, crowd_labels
from tests.support.stack import Stack

SENTENCES = 2000
WARM_UP = 2
SUBMIT_AND_TIME = """async () => {
    const text = () => document.querySelector(".lexiscan-sentence .lsf-htx-richtext")?.textContent;
    const button = () => document.querySelector("[data-testid=bottombar-submit-button]:enabled");
    do await new Promise((resolve) => setTimeout(resolve, 270)); while (!button());
    const before = text(), began = performance.now();
    button().click();
    do await new Promise(requestAnimationFrame); while (!text() || text() === before);
    await new Promise((resolve) => setTimeout(resolve));  // a frame's callbacks run just before it is painted
    return performance.now() - began;
}"""


def cpu_seconds(server: Server) -> dict[str, float]:
    """What the site and Label Studio have used so far."""
    used = {"site": 0.0, "label-studio": 0.0}
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            for name in used:
                used[name] += sum(process.cpu_times()[:2]) * (TARGETS[name] in command)
    return used


def show(title: str, milliseconds: list[float]) -> None:
    steps = statistics.quantiles(milliseconds, n=20, method="inclusive")
    print(f"{title}: median {steps[9]:.0f} ms, 95th percentile {steps[18]:.0f} ms, of {len(milliseconds)} answers.")


def measure(server: Server, folder: Path, people: int, tasks: int) -> list[object]:
    """Prints the figures, and returns the faults."""
    slug = server.project("Crowd", [numbered_contract(folder, SENTENCES)], retrain_after=0)
    names = [f"annotator-{number}" for number in range(2, people + 1)]
    with sync_playwright() as playwright, ThreadPoolExecutor(4) as threads:
        joining = threads.map(lambda name: server.annotator(slug, name), names)
        person = Person(playwright.chromium.launch(executable_path=shutil.which("chromium")), server.url)
        link = server.post(f"projects/{slug}/members/", json={"username": "annotator-1"})["welcome_url"]
        person.accept(link, PASSWORD)
        person.page.goto(f"/projects/{slug}/")
        person.start_labelling()
        colleagues = dict(zip(names, joining, strict=True))
        alone = [person.page.evaluate(SUBMIT_AND_TIME) for _ in range(WARM_UP + tasks)]
        show("Alone", alone[WARM_UP:])

        embedded, stop = not isinstance(server, Stack), Event()
        before = cpu_seconds(server) if embedded else {}
        crowd = threads.submit(crowd_labels, colleagues, SENTENCES, stop=stop)
        try:
            show(f"Among {people}", [person.page.evaluate(SUBMIT_AND_TIME) for _ in range(tasks)])
        finally:
            stop.set()
        shifts = crowd.result()
    show("The scripted ones, with no browser", [1000 * one for shift in shifts.values() for one in shift.seconds])
    synced(server, slug)
    if embedded:
        answers = tasks + sum(len(shift.tasks) for shift in shifts.values())
        for name, seconds in cpu_seconds(server).items():
            print(f"CPU seconds an answer in {name}, the sync included: {(seconds - before[name]) / answers:.3f}")
    return crowd_faults(server, slug, shifts)[0] + person.script_errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", nargs="?", choices=["embedded", "scaled"], default="embedded")
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--tasks", type=int, default=20, help="timed in the browser, alone and again in the crowd")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder, "home")) if options.setup == "embedded" else Stack()
        try:
            faults = measure(server.start(), Path(folder), options.people, options.tasks)
        finally:
            server.stop()
    print(f"Errors, and tasks or answers lost or doubled: {len(faults)}", *faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
