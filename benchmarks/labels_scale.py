"""Sync, agreement, import and export at scale, on made-up sentences in a home that is thrown away.

python -m benchmarks.labels_scale sync [--size 10000]
python -m benchmarks.labels_scale agreement [--size 100000]
python -m benchmarks.labels_scale exchange [--size 10000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import django
import psutil

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.support.settings"
django.setup()

from django.conf import settings  # noqa: E402

from annotation.exchange.export import ENDINGS  # noqa: E402
from annotation.labelling.labels import label_set_of  # noqa: E402
from annotation.models import Annotation, Origin, Project, Sentence, Task, TaskState  # noqa: E402
from annotation.projects.services import project_create  # noqa: E402
from annotation.studio.client import studio  # noqa: E402
from annotation.studio.mirror import project_mirror  # noqa: E402
from annotation.studio.own.services import studio_connect  # noqa: E402
from lexiscan.site.database import migrate_if_behind  # noqa: E402
from tests.support.projects import ingest, person  # noqa: E402
from tests.support.server import result_of  # noqa: E402
from tests.support.studio import LEGACY_TOKEN, TeamStudio  # noqa: E402

TEXT = (
    "Acme Trading Ltd shall pay $2,500 for lot {} within thirty days of the invoice, and any late payment bears "
    "interest under the laws of New York."
)
MARKS = [(0, 16, "PARTY"), (27, 33, "MONEY")]


@contextmanager
def timed(what: str, *others: psutil.Process) -> Iterator[None]:
    def spent() -> list[float]:
        return [sum(os.times()[:4]), *(sum(process.cpu_times()[:2]) for process in others)]

    began, before = time.perf_counter(), spent()
    yield
    cpu = " + ".join(f"{now - then:.1f}" for now, then in zip(spent(), before, strict=True))
    print(f"{what}: {time.perf_counter() - began:.1f} s, {cpu} CPU s, load {os.getloadavg()[0]:.1f}", flush=True)


def command(*arguments: object) -> str:
    done = subprocess.run([sys.executable, "-m", "lexiscan", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sentences(project: Project, size: int) -> list[Sentence]:
    text = ingest(project, "A contract for the benchmark.").text
    same = {"project": project, "text": text, "start": 0, "split": "training", "priority": 0}
    rows = [Sentence(index=n, content=TEXT.format(n), fingerprint=n, **same) for n in range(1, size + 1)]
    return Sentence.objects.bulk_create(rows, batch_size=2000)


def agreement(project: Project, size: int) -> None:
    """Half the sentences have two marks, and each person misses one mark in ten."""
    chance, labels = random.Random(0), label_set_of(project, project.label_names())
    people = [person(project, f"annotator-{number}") for number in range(1, 6)]
    same = {"project": project, "origin": Origin.PERSON, "label_set": labels, "seconds": 5}
    answers = (
        Annotation(
            sentence=sentence, author=author, spans=[m for m in MARKS if n % 2 and chance.random() > 0.1], **same
        )
        for n, sentence in enumerate(sentences(project, size))
        for author in chance.sample(people, 2)
    )
    Annotation.objects.bulk_create(answers, batch_size=2000)
    with timed(f"lexiscan agreement --project, {size:,} sentences"):
        assert json.loads(command("agreement", "--project", project.slug, "--json"))["sentences"] == size


def sync(project: Project, size: int) -> None:
    """Every task has one answer that LexiScan has not seen. The second CPU figure is Label Studio's."""
    team = TeamStudio(settings.HOME / "team").start()
    try:
        studio_connect(project, url=team.url, token=LEGACY_TOKEN, send=False)
        with studio(project.own_studio) as connection:
            project_mirror(connection, project)
        same = {"project": project, "state": TaskState.OPEN, "label_set": label_set_of(project, project.label_names())}
        tasks = Task.objects.bulk_create(Task(sentence=one, studio_score=0, **same) for one in sentences(project, size))
        context, answer = {"before": TEXT, "after": TEXT, "contract": "From one"}, {"result": result_of(MARKS)}
        copies = [
            {"data": {"key": str(task.key), "text": task.sentence.content, **context}, "annotations": [answer]}
            for task in tasks
        ]
        team.api.post(f"/api/projects/{project.studio_id}/import", json=copies, timeout=None).raise_for_status()
        with timed(f"lexiscan sync, {size:,} new annotations", psutil.Process(team.process.pid)):
            command("sync", project.slug)
        assert project.annotations.count() == size
    finally:
        team.kill()


def exchange(project: Project, size: int) -> None:
    path = Path(settings.HOME, "labels.jsonl")
    path.write_text("\n".join(json.dumps({"text": TEXT.format(n), "label": MARKS}) for n in range(size)))
    for what in ("lexiscan import", "lexiscan import again"):
        with timed(f"{what}, {size:,} sentences"):
            command("import", project.slug, path)
    assert project.annotations.count() == size
    for name in ENDINGS:
        with timed(f"lexiscan export --format {name}"):
            command("export", project.slug, "--format", name, "--output", os.devnull)


PARTS: dict[str, tuple[Callable[[Project, int], None], int]] = {
    "sync": (sync, 10_000),
    "agreement": (agreement, 100_000),
    "exchange": (exchange, 10_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--size", type=int)
    options = parser.parse_args()
    migrate_if_behind()
    run, size = PARTS[options.part]
    run(project_create(name="Benchmark"), options.size or size)


if __name__ == "__main__":
    main()
