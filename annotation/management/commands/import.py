from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.known_values import register_import
from annotation.management import base
from annotation.projects.services import project_named


class Command(base.Command):
    help = "Turn a register of known values (CSV, XLSX or JSON Lines) into weak labels, and list what was not placed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, project: str, file: Path, **options: Any) -> None:
        report = register_import(project_named(project), file)
        for problem in report.problems:
            self.stdout.write(problem)
        self.say(str(report))
