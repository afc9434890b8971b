from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from training.clauses.search import clauses_request
from training.screen.services import screen_request


class Command(base.Command):
    help = "Send the passages that have no answer yet to the project's language model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, **options: Any) -> None:
        project = project_named(options["project"])
        self.see_through(clauses_request(project, send=False))
        self.see_through(screen_request(project, send=False))
