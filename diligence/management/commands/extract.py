import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.management import base
from annotation.models import JobState, Project
from diligence.contracts.exports import RegisterRows, export_log
from diligence.records.services import ExtractionSettings, project_records
from lexiscan.commands import extract
from lexiscan.extraction import Extractor
from lexiscan.fields.model import FIELDS_FILE, FieldModel
from lexiscan.output import write_records
from lexiscan.reading import Source
from lexiscan.record import Record
from training.clauses.finder import Finder
from training.clauses.search import clauses_request, search_is_due
from training.runs.fields import fields_request


class Command(base.Command):
    help = "Turn contracts into records. Exits with 1 if any file failed, after doing the rest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        extract.add_arguments(parser)
        parser.add_argument("--project", help="use this project's promoted model; with no PATH, on its own contracts")

    def handle(self, *args: Any, **given: Any) -> None:
        options, project = Namespace(**given), project_named(given["project"])
        if options.model:
            raise RefusedError("Give either --project or --model: each names a model.")
        if options.recall:
            raise RefusedError("Give either --project or --recall: each of a project's topics has its own target.")
        if job := fields_request(project, send=False):
            self.see_through(job)
        if options.paths:
            extraction = ExtractionSettings.of(project)
            options.model = [extraction.in_use.folder()]
            options.date_order = options.date_order or project.chosen_date_order
            with_topics = partial(_with_topics, Finder.in_force(project)) if options.clauses else None
            with tempfile.TemporaryDirectory() as scratch:
                options.fields = Path(scratch, FIELDS_FILE)
                extraction.fields.model().save(options.fields)
                sys.exit(extract.run(options, records_of=with_topics))
        if options.date_order:
            raise RefusedError("A project's own contracts follow its setting: `lexiscan project set --date-order`.")
        if options.clauses and search_is_due(project, Finder.in_force(project)):
            self.say("Searching the contracts for clauses.")
            if (job := job_run_here(clauses_request(project, send=False))).state != JobState.DONE:
                raise RefusedError(job.message)
        self.failed, format = False, extract.output_format(options)
        export_log(project, project.documents.contracts().count(), format)
        try:
            write_records(
                self.records(project, options), format, options.output, row_of=RegisterRows(project, options.as_of)
            )
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RefusedError(f"{error.filename}: {error.strerror}.") from error
        sys.exit(self.failed)

    def records(self, project: Project, options: Namespace) -> Iterator[Record]:
        for record in project_records(project, fresh=True, include_text=options.text, clauses=options.clauses):
            if record.status == "failed":
                self.failed = True
                self.say(f"{record.file}: {record.error}")
            yield record


def _with_topics(finder: Finder, sources: list[Source], options: Namespace) -> Generator[Record, None, None]:
    """A project's topics may come from several models, which only this process has put together."""
    extractor = Extractor(
        options.model[0], fields=FieldModel.load(options.fields), date_order=options.date_order, clause_finder=finder
    )
    yield from (extractor.extract(source, include_text=options.text) for source in sources)
