from argparse import ArgumentParser
from typing import Any

from annotation.management import base
from annotation.projects.services import project_named
from training.models import Architecture
from training.runs.triggers import training_request


class Command(base.Command):
    help = "Train a model on a project's labels, and print its version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--model", choices=Architecture.values, default=Architecture.BILSTM_CRF.value)

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        job = self.see_through(training_request(project_named(project), trigger="command", send=False))
        self.stdout.write(str(job.result["version"]))
