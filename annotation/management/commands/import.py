from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.exchange.importing import file_import
from annotation.management import base


class Command(base.Command):
    help = (
        "Add labelled texts (CoNLL, or an export of Label Studio, doccano, Prodigy or LexiScan), or turn a register "
        "of known values (CSV, XLSX or JSON Lines) into weak labels. Lists what could not be used."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path)
        parser.add_argument("--annotator", default="", metavar="NAME", help="who labelled it, if it names nobody")
        parser.add_argument(
            "--rename", action="append", default=[], dest="renames", metavar="OLD=NEW", help="OLD= leaves a label out"
        )
        parser.add_argument("--add-labels", action="store_true", help="add unknown labels even after labelling began")

    def handle(self, *args: Any, project: str, file: Path, **options: Any) -> None:
        choices = {name: options[name] for name in ("annotator", "renames", "add_labels")}
        report = file_import(project_named(project), file, **choices)
        for problem in report.problems:
            self.stdout.write(problem)
        self.say(str(report))
