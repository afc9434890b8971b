import sys
import time
from argparse import ArgumentParser
from collections import Counter, deque
from typing import Any

from tqdm import tqdm

from annotation.core.projects import project_named
from annotation.documents.ingest import Intake, document_ingest
from annotation.documents.metadata import metadata_given
from annotation.documents.worker_pool import WorkerPool, worker_pool
from annotation.errors import RefusedError
from annotation.job_table import AnnotationJob
from annotation.management import base
from annotation.models import Document, DocumentState, Job, JobState, Project
from lexiscan.reading import find_sources
from lexiscan.reading.settings import usable_cores

# A process takes about as long to start as to read this many digital files.
FILES_A_PROCESS = 15
MOST_PROCESSES = 8
GIVE_UP_AFTER_OUTAGES = 3
LOOK_SECONDS = 0.1
PAUSED = "Reading is paused in this project. Resume it on the project's Contracts page."
STILL_QUEUED = "The files are stored; run this again, or `lexiscan serve`, to have them read."


class Command(base.Command):
    help = "Add contracts to a project and read them, digital files first. Exits with 1 if any file failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("paths", nargs="+", metavar="PATH", help="files, folders, ZIPs or e-mails")
        parser.add_argument("--deal", help="the deal that the contracts belong to")
        parser.add_argument("--folder", help="their folder; by default, the one that each file is in")
        parser.add_argument("--tag", "--tags", dest="tags", action="append", help="may be repeated")

    def handle(self, *args: Any, paths: list[str], **options: Any) -> None:
        project = project_named(options["project"])
        if project.reading_paused:
            raise RefusedError(PAUSED)
        metadata = metadata_given(deal=options["deal"], folder=options["folder"], tags=options["tags"])
        sources = tqdm(list(find_sources(paths)), desc="Storing", unit="file", disable=None, leave=False)
        intakes = [document_ingest(project, source, send=False, metadata=metadata) for source in sources]
        if not intakes:
            raise RefusedError("No files were found there.")
        self.counts: Counter[str] = Counter()
        self.read(project, intakes)
        self.say("{read} read, {duplicate} already there, {failed} failed.".format_map(self.counts))
        if self.counts["failed"]:
            sys.exit(1)

    def read(self, project: Project, intakes: list[Intake]) -> None:
        size = min(usable_cores(), MOST_PROCESSES, 1 + len(intakes) // FILES_A_PROCESS)
        waiting, scans = deque(intakes), deque[Intake]()
        bar = tqdm(total=len(intakes), desc="Reading", unit="file", disable=None, leave=False)
        with worker_pool(project, size) as pool, bar:
            while waiting or scans:
                among_scans = not waiting
                intake = (waiting or scans).popleft()
                if intake.job and not self.wait_for(intake.job, pool, bar, scans_too=among_scans):
                    scans.append(intake)
                    continue
                self.report(intake)
                bar.update()

    def wait_for(self, job: Job, pool: WorkerPool, bar: "tqdm[Any]", *, scans_too: bool) -> bool:
        """False if the file turns out to be a scan, whose turn comes later."""
        outages = job.outages
        while now := Job.objects.filter(pk=job.pk, finished_at=None).first():
            if now.kind == AnnotationJob.READ_SCAN and not scans_too:
                return False
            if now.outages >= outages + GIVE_UP_AFTER_OUTAGES:
                raise RefusedError(f"{now.message} {STILL_QUEUED}")
            if now.state == JobState.QUEUED and Project.objects.filter(pk=job.project_id, reading_paused=True).exists():
                raise RefusedError(PAUSED)
            bar.set_postfix_str(now.message)
            pool.replenish()
            time.sleep(LOOK_SECONDS)
        return True

    def report(self, intake: Intake) -> None:
        error = intake.error
        if intake.job and intake.document:
            failed = Document.objects.filter(pk=intake.document.pk, state=DocumentState.FAILED)
            error = failed.values_list("error", flat=True).first() or ""
        outcome = "failed" if error else "duplicate" if intake.outcome == "duplicate" else "read"
        self.counts[outcome] += 1
        if error:
            self.say(f"{intake.name}: {error}")
        self.stdout.write(f"{outcome}\t{intake.document.pk if intake.document else ''}\t{intake.name}")
