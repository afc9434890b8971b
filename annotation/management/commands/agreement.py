import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from annotation.agreement import command
from annotation.agreement.services import agreement_measure
from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base


class Command(base.Command):
    help = command.HELP

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["project"] is None:
            sys.exit(command.run(Namespace(**options)))
        if options["files"] or options["all"]:
            raise RefusedError("Files and --all cannot be combined with --project.")
        project = project_named(options["project"])
        if options["threshold"] is not None:
            project.agreement_threshold = options["threshold"]
        self.stdout.write(command.rendered(agreement_measure(project), as_json=options["json"]))
