import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from annotation.core.projects import project_named
from annotation.management import base
from diligence.scoring.scorecard import summary_of, table_rows
from diligence.scoring.services import gold_read, gold_score, version_to_score
from training.runs.fields import fields_request


class Command(base.Command):
    help = "Score a model against a register or a file of labelled texts, by label, and list its errors."
    suppressed_base_arguments = base.Command.suppressed_base_arguments - {"--version"}

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, help="a register's rows name contracts that the project has read")
        parser.add_argument(
            "--version", default="", metavar="V", help="a number or `latest`; default: the model in use"
        )
        parser.add_argument("--json", action="store_true", help="print the figures and errors as one JSON object")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        project = project_named(options["project"])
        gold = gold_read(project, file, file.name)
        version = version_to_score(gold, options["version"])
        if job := fields_request(project, send=False):
            self.see_through(job)
        layout = "Scoring {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
        with tqdm(total=1.0, bar_format=layout, disable=None, leave=False) as bar:
            result = gold_score(gold, version, lambda done: bar.update(done - bar.n))
        for problem in result["problems"]:
            self.say(problem)
        if options["json"]:
            self.stdout.write(json.dumps(result))
        else:
            self.show(result)

    def show(self, result: dict[str, Any]) -> None:
        """The errors come first, so that the figures stay on the screen."""
        for error in result["errors"]:
            sides = (("missed", error["expected"]), ("wrong", error["found"]))
            said = "; ".join(
                f"{side} {', '.join(f'“{value}”' for value in values)}" for side, values in sides if values
            )
            self.stdout.write(" ".join(f"{error['place']}: {error['label']}: {said}".split()))
        self.stdout.write(f"\n{summary_of(result)}")
        rows = list(table_rows(result))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for label, *cells in rows:
            self.stdout.write("  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
