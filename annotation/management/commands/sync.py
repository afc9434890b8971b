from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from annotation.studio.sync import sync_request


class Command(base.Command):
    help = "Fetch what changed in Label Studio, and put back what it has lost. Label Studio must be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        self.see_through(sync_request(project_named(project), send=False))
