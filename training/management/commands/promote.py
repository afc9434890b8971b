from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from training.registry.services import in_force_in_words, model_promote, version_named


class Command(base.Command):
    help = "Choose the model that makes a project's records, or finds its clauses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("number", metavar="VERSION", help="a version's number, or `latest`")

    def handle(self, *args: Any, project: str, number: str, **options: Any) -> None:
        version = version_named(project_named(project), number)
        model_promote(version)
        self.say(in_force_in_words(version.kind, version))
