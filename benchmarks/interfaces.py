"""Times each feature through each of its interfaces, at a usual size and at ten times that, in CPU seconds.

    python -m benchmarks.interfaces NDA_FOLDER [--only REGEX] [--home FOLDER]

A usual project has 10 NDAs and 50 answers. A command is a new process, and does its work in the foreground. Python
calls and requests are timed warm, in this process. A request that only starts a job is marked *: the job is what the
command runs. Label Studio's own share of a sync is left out. With --home the projects are kept for the next run, and
the features that change them are left out.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest.mock import patch

import django

import lexiscan
from benchmarks.throughput import contracts_write
from tests.support.stack import Stack

CONTRACTS, ANSWERS = 10, 50
STUDIO_SETTINGS = ("LEXISCAN_STUDIO_URL", "LEXISCAN_STUDIO_SECRET")
ONE_POINT = "--seeds 1 --budget 0.5 --strategy default"
INTERFACES = ("command", "python", "rest", "page")


@dataclass
class Feature:
    name: str
    command: str = ""
    rest: str = ""
    page: str = ""
    """A request is `METHOD path`, or a path to get. `{p}` stands for the project's own."""
    python: Callable[[], object] | None = None
    files: list[Path] = field(default_factory=list)
    form: dict[str, object] = field(default_factory=dict)
    """For the page."""
    body: dict[str, object] = field(default_factory=dict)
    """For REST."""


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(line: str) -> None:
    done = subprocess.run([sys.executable, "-m", "lexiscan", *line.split()], capture_output=True, check=False)
    assert done.returncode == 0, (line, done.stderr[-1000:])


class Bench:
    def __init__(self, slug: str, folder: Path, times: int) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        self.slug, self.folder, self.times = slug, folder, times
        self.client = Client(SERVER_NAME="localhost")
        self.client.force_login(User.objects.filter(username="admin").first() or User.objects.create_superuser("admin"))
        self.client.get("/api/v1/projects/")

    def request(self, line: str, feature: Feature, *, rest: bool) -> None:
        from django.core.files.uploadedfile import SimpleUploadedFile

        method, _, path = line.rpartition(" ")
        data = dict(feature.body if rest else feature.form)
        if feature.files:
            data["file"] = [SimpleUploadedFile(file.name, file.read_bytes()) for file in feature.files]
        url = ("/api/v1/" if rest else "/") + path.format(p=f"projects/{self.slug}")
        how = {"content_type": "application/json"} if rest and method and not feature.files else {}
        response = getattr(self.client, method.lower() or "get")(url, *([data] if method else []), **how)
        assert response.status_code < 400, (line, response.status_code, response.getvalue()[:500])
        response.getvalue()

    def measure(self, feature: Feature) -> dict[str, str]:
        from annotation.models import Job, JobState

        calls = {
            "command": feature.command and partial(command, feature.command),
            "python": feature.python,
            "rest": feature.rest and partial(self.request, feature.rest, feature, rest=True),
            "page": feature.page and partial(self.request, feature.page, feature, rest=False),
        }
        timings = {}
        for interface, call in calls.items():
            if call:
                if interface in ("rest", "page") and " " not in getattr(feature, interface):
                    call()
                began = cpu_seconds()
                call()
                spent = cpu_seconds() - began
                started = Job.objects.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED)
                timings[interface] = f"{spent:.2f}{'*' if started and interface != 'command' else ''}"
        return timings

    def filling(self) -> Iterator[Feature]:
        from annotation.projects.services import project_create

        slug, files = self.slug, sorted(self.folder.glob("*.pdf"))
        for ending in ("", "-rest", "-page", "-command"):
            project_create(name=slug + ending)
        upload = (f"POST projects/{slug}-rest/documents/", f"POST projects/{slug}-page/contracts/upload/")
        yield Feature("upload and read", f"ingest {slug} {self.folder}", *upload, files=files)
        yield Feature("search for clauses", f"topic search {slug}", "POST {p}/clauses/search/")
        self.label()

    def label(self) -> None:
        from annotation.core.projects import project_named
        from annotation.labelling.assignment import task_next
        from annotation.projects.services import project_update
        from tests.support.projects import answer, person, run_job

        project = project_update(project_named(self.slug), double_percent=25)
        people = [person(project, f"annotator-{number}") for number in (1, 2)]
        for number in range(ANSWERS * self.times):
            task = task_next(project, people[number % 2])
            marks = [hint for hint in task.sentence.hints if hint[3] >= 0.5]
            answer(task, marks[1:] if number % 7 == 0 else marks)
        run_job(project, "agreement")

    def reading(self) -> Iterator[Feature]:
        from annotation.models import Document

        slug, folder, out = self.slug, self.folder, self.folder.parent / "out"
        pk = Document.objects.filter(project__slug=slug).first().pk
        for name, option in (("extract", ""), ("extract with clauses", "--clauses")):
            lexiscan.extract(next(folder.glob("*.pdf")), clauses=bool(option))
            python = partial(lambda clauses: list(lexiscan.extract_many(folder, clauses=clauses)), bool(option))
            yield Feature(name, f"extract {folder} {option} --jobs 1", python=python)
        for ending in ("jsonl", "csv", "xlsx"):
            records = f"extract --project {slug} --format {ending} --output {out}.{ending}"
            yield Feature(
                f"records as {ending}", records, f"{{p}}/contracts/export/{ending}/", f"{{p}}/records.{ending}"
            )
        yield Feature("list projects", "project list", "projects/", "{p}/")
        yield Feature(
            "search contracts", "", "{p}/contracts/?search=confidential", "{p}/contracts/?search=confidential"
        )
        yield Feature("one contract", "", f"{{p}}/documents/{pk}/record/", f"{{p}}/contracts/{pk}/")
        yield Feature("a page's picture", page=f"{{p}}/contracts/{pk}/pages/1.jpg")
        yield Feature("search sentences", "", "{p}/pool/?q=governed", "{p}/learning/?q=governed")
        yield Feature("topics", f"topic list {slug}", "{p}/topics/", "{p}/topics/")
        yield Feature("report", "", "{p}/report/contracts/", "{p}/report/")
        yield Feature("report as xlsx", f"report {slug} --output {out}.xlsx", "{p}/report/xlsx/", "{p}/report/xlsx/")
        yield Feature("report as docx", f"report {slug} --output {out}.docx", "{p}/report/docx/", "{p}/report/docx/")
        yield Feature("checking screen", page="{p}/report/check/")
        yield Feature("deadlines", "", "{p}/deadlines/", "{p}/deadlines/")
        yield Feature("terms in force", "", f"{{p}}/documents/{pk}/terms/", f"{{p}}/contracts/{pk}/terms/")
        yield Feature("recall", f"recall {slug}", "{p}/recall/", "{p}/recall/")
        yield Feature("agreement", f"agreement --project {slug}", "{p}/agreement/report/", "{p}/agreement/")
        yield Feature("review", "", "{p}/review/", "{p}/review/")
        yield Feature("activity", "", "{p}/activity/", "{p}/activity/")
        for shape in ("conll", "jsonl"):
            export = f"export {slug} --format {shape} --output {out}.{shape}"
            yield Feature(f"labels as {shape}", export, f"{{p}}/export/{shape}/", f"{{p}}/exchange/?format={shape}")
        yield Feature("choose sentences", f"sample {slug}", "POST {p}/sample/", "POST {p}/sample/")
        yield Feature(
            "choose for topics", f"sample {slug} --topics", "POST {p}/topics/sample/", "POST {p}/topics/sample/"
        )
        yield Feature("list models", f"models {slug}", "{p}/models/", "{p}/models/")
        yield Feature("backup", f"backup {(backup := f'{out}-{time.time_ns()}.zip')}")
        with patch.dict(os.environ, LEXISCAN_HOME=f"{backup}-home"):
            yield Feature("restore", f"restore {backup}")

    def changing(self) -> Iterator[Feature]:
        from annotation.core.projects import project_named
        from annotation.exchange.export import export_bytes

        slug, labels = self.slug, self.folder.parent / "labels.jsonl"
        labels.write_bytes(b"".join(export_bytes(project_named(slug), "jsonl", weak=False)))
        imports = (f"POST projects/{slug}-rest/import/", f"POST projects/{slug}-page/exchange/import/")
        yield Feature("import labels", f"import {slug}-command {labels}", *imports, files=[labels])
        yield from self.labelling()
        yield Feature("simulate, one seed and budget", f"simulate {slug} --test {slug}-command {ONE_POINT}")
        yield Feature("train", f"train {slug}", "POST {p}/train/", "POST {p}/models/train/")
        yield Feature("promote", f"promote {slug} latest", "POST {p}/models/1/promote/", "POST {p}/models/1/promote/")
        yield Feature("make records anew", f"extract --project {slug}", "POST {p}/records/refresh/")
        yield from self.teaching_a_field()
        one, two, three = project_named(slug).documents.values_list("pk", flat=True)[:3]
        deletions = (f"DELETE {{p}}/documents/{two}/?confirm={two}", f"POST {{p}}/contracts/{three}/delete/")
        yield Feature("delete a contract", f"delete {slug} --contract {one} --yes", *deletions, form={"confirm": three})
        yield Feature("delete a project", f"delete {slug} --whole-project --yes")

    def labelling(self) -> Iterator[Feature]:
        from annotation.models import Task

        yield Feature("take a task", rest="POST {p}/tasks/next/", body={"person": "annotator-1"})
        task = Task.objects.get(project__slug=self.slug, assignee__username="annotator-1", state="open")
        answer = {"task": task.pk, "spans": [], "person": "annotator-1"}
        yield Feature("answer it", rest="POST {p}/annotations/", body=answer)
        stack = Stack()
        try:
            variables = stack.up("label-studio").environment
            with patch.dict(os.environ, {name: variables[name] for name in STUDIO_SETTINGS}):
                yield Feature("sync", f"sync {self.slug}", "POST {p}/sync/", "POST {p}/studio/sync/")
        finally:
            stack.stop()

    def teaching_a_field(self) -> Iterator[Feature]:
        from annotation.core.projects import project_named
        from diligence.records.services import project_records

        slug, register = self.slug, self.folder.parent / "register.jsonl"
        records = list(project_records(project_named(slug), fresh=False))
        rows = ({"file": one.file, "law": [one.jurisdiction.value]} for one in records if one.jurisdiction)
        register.write_text("".join(json.dumps(row) + "\n" for row in rows))
        yield Feature("add a field", f"label add {slug} law --type name --single")
        imports = ("POST {p}/import/", "POST {p}/contracts/register/")
        yield Feature("import a register", f"import {slug} {register}", *imports, files=[register])
        yield Feature("learn it and make records anew", f"extract --project {slug}")
        scorings = ("POST {p}/evaluate/", "POST {p}/models/evaluate/")
        yield Feature("evaluate", f"evaluate {slug} {register}", *scorings, files=[register])
        contract = project_named(slug).documents.get(pk=records[-1].id).contract
        change = {"field": "term", "action": "correct", "value": "7 years", "revision": contract.revision}
        form = change | {"about": "value", "value": "8 years", "revision": contract.revision + 1}
        changes = (f"POST {{p}}/documents/{contract.pk}/verdicts/", f"POST {{p}}/contracts/{contract.pk}/change/")
        yield Feature("correct a value", "", *changes, body=change, form=form)


def measure_size(source: Path, root: Path, times: int, only: str, *, keep: bool) -> dict[str, dict[str, str]]:
    folder = root / f"contracts-{times}"
    bench, timings = Bench(f"size-{times}", folder, times), {}
    stages = [bench.reading] if keep else [bench.reading, bench.changing]
    if not folder.exists():
        folder.mkdir()
        contracts_write(source, folder, CONTRACTS * times)
        stages.insert(0, bench.filling)
    for stage in stages:
        for feature in stage():
            if stage == bench.filling or re.search(only, feature.name):
                timings[feature.name] = bench.measure(feature)
                print(f"{times}x {feature.name}: {timings[feature.name]}", file=sys.stderr)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="digital PDFs, at any depth")
    parser.add_argument("--only", default="", metavar="REGEX", help="the features whose names match")
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.home or Path(scratch)
        os.environ |= {"LEXISCAN_HOME": str(root / "home"), "DJANGO_SETTINGS_MODULE": "lexiscan.site.settings"}
        command("project list")
        django.setup()
        usual, tenfold = (
            measure_size(options.folder, root, times, options.only, keep=bool(options.home)) for times in (1, 10)
        )
    print("| CPU seconds, usual / ten times |", " | ".join(INTERFACES), "|\n|---|---|---|---|---|")
    for name in usual:
        cells = [f"{usual[name][way]} / {tenfold[name][way]}" if way in usual[name] else "" for way in INTERFACES]
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
