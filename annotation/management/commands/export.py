import sys
from argparse import ArgumentParser
from typing import Any

from annotation.exchange.export import WRITERS, labels_export
from annotation.management import base
from annotation.projects.services import project_named


class Command(base.Command):
    help = "Write a project's labels to standard output. A sentence that is in dispute is left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--format", choices=WRITERS, default="jsonl")
        parser.add_argument("--weak", action="store_true", help="add the labels made from known values")

    def handle(self, *args: Any, project: str, format: str, weak: bool, **options: Any) -> None:
        sys.stdout.buffer.writelines(part.encode() for part in labels_export(project_named(project), format, weak=weak))
