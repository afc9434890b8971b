import sys
from argparse import ArgumentParser
from collections import Counter
from typing import Any

from tqdm import tqdm

from annotation.documents.ingest import Intake, document_ingest
from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.management import base
from annotation.models import DocumentState
from annotation.projects.services import project_named
from lexiscan.reading import find_sources


def pages_of(intake: Intake) -> int:
    return intake.document.pages_to_ocr if intake.document else 0


class Command(base.Command):
    help = "Add contracts to a project and read them, digital files first. Exits with 1 if any file failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("paths", nargs="+", metavar="PATH", help="files, folders, ZIPs or e-mails")

    def handle(self, *args: Any, paths: list[str], **options: Any) -> None:
        project = project_named(options["project"])
        if project.reading_paused:
            raise RefusedError("Reading is paused in this project. Resume it on the project's Contracts page.")
        self.counts: Counter[str] = Counter()
        scans = []
        for source in tqdm(list(find_sources(paths)), desc="Files", unit="file", disable=None, leave=False):
            intake = document_ingest(project, source, send=False)
            if intake.job and pages_of(intake):
                scans.append(intake)
            else:
                self.finish(intake)
        with tqdm(total=sum(map(pages_of, scans)), desc="Scans", unit="page", disable=None, leave=False) as bar:
            for intake in scans:
                self.finish(intake, bar)
        if not self.counts:
            raise RefusedError("No files were found there.")
        self.say("{read} read, {duplicate} already there, {failed} failed.".format_map(self.counts))
        if self.counts["failed"]:
            sys.exit(1)

    def finish(self, intake: Intake, bar: "tqdm[Any] | None" = None) -> None:
        before = bar.n if bar else 0

        def show(progress: float, message: str = "") -> None:
            if bar:
                bar.update(before + int(progress * pages_of(intake)) - bar.n)

        error = intake.error
        if intake.job and intake.document:
            job_run_here(intake.job, show)
            intake.document.refresh_from_db()
            error = intake.document.error if intake.document.state == DocumentState.FAILED else ""
        show(1)
        outcome = "failed" if error else "duplicate" if intake.outcome == "duplicate" else "read"
        self.counts[outcome] += 1
        if error:
            self.say(f"{intake.name}: {error}")
        self.stdout.write(f"{outcome}\t{intake.document.pk if intake.document else ''}\t{intake.name}")
