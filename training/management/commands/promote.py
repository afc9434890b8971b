from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from annotation.models import Kind
from training.registry.services import in_use_in_words, model_promote, version_named


class Command(base.Command):
    help = "Choose the model that makes a project's records, or finds its clauses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("number", metavar="VERSION", help="a version's number, or `latest`")
        parser.add_argument("--label", action="append", help="only for this label or topic; may be repeated")
        parser.add_argument("--clauses", action="store_true", help="`latest` means the newest clause model")

    def handle(self, *args: Any, number: str, label: list[str] | None, **options: Any) -> None:
        project = project_named(options["project"])
        version = version_named(project, number, Kind.TOPIC if options["clauses"] else Kind.ENTITY)
        if options["clauses"] and version.kind != Kind.TOPIC:
            raise RefusedError(f"Version {version.number} is no clause model.")
        if model_promote(version, label):
            self.say(in_use_in_words(project, version.kind))
        else:
            self.say(f"{version} is in use already, wherever it would change anything.")
