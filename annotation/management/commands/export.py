import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.exchange.export import ENDINGS, export_bytes
from annotation.management import base


class Command(base.Command):
    help = "Write a project's labels to standard output. A sentence that is in dispute is left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--format", choices=ENDINGS, default="jsonl")
        parser.add_argument("--output", type=Path, metavar="FILE", help="write to this file instead")
        parser.add_argument("--weak", action="store_true", help="add the labels made from known values or by programs")

    def handle(self, *args: Any, project: str, format: str, output: Path | None, weak: bool, **options: Any) -> None:
        pieces = export_bytes(project_named(project), format, weak=weak)
        if output is None:
            sys.stdout.buffer.writelines(pieces)
            return
        try:
            with output.open("wb") as file:
                file.writelines(pieces)
        except OSError as error:
            raise RefusedError(f"{output} cannot be written: {error.strerror}.") from error
