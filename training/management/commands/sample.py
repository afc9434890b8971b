from argparse import ArgumentParser
from typing import Any

from annotation.jobs.services import job_enqueue
from annotation.management import base
from annotation.projects.services import project_named


class Command(base.Command):
    help = "Choose the next sentences to label. Tasks that someone has open stay as they are."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        self.see_through(job_enqueue(project_named(project), "sample", send=False))
