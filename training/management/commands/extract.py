import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from annotation.errors import RefusedError
from annotation.management import base
from annotation.models import Project
from annotation.projects.services import project_named
from lexiscan.commands import extract
from lexiscan.output import write_records
from lexiscan.record import Record
from training.records.services import Recipe, project_records
from training.registry.storage import version_folder


class Command(base.Command):
    help = "Turn contracts into records. Exits with 1 if any file failed, after doing the rest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        extract.add_arguments(parser)
        parser.add_argument("--project", help="use this project's promoted model; with no PATH, on its own contracts")

    def handle(self, *args: Any, **given: Any) -> None:
        options, project = Namespace(**given), project_named(given["project"])
        if options.model:
            raise RefusedError("Give either --project or --model: each names a model.")
        if options.paths:
            options.model = version_folder(Recipe.of(project).version)
            options.date_order = options.date_order or project.chosen_date_order
            sys.exit(extract.run(options))
        if options.date_order:
            raise RefusedError("A project's own contracts follow its setting: `lexiscan project set --date-order`.")
        self.failed = False
        try:
            write_records(self.records(project, options), extract.output_format(options), options.output)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RefusedError(f"{error.filename}: {error.strerror}.") from error
        sys.exit(self.failed)

    def records(self, project: Project, options: Namespace) -> Iterator[Record]:
        for record in project_records(project, fresh=True, include_text=options.text):
            if record.status == "failed":
                self.failed = True
                self.say(f"{record.file}: {record.error}")
            yield record
