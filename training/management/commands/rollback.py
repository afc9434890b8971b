from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from annotation.models import Kind
from training.registry.services import in_use_in_words, model_roll_back


class Command(base.Command):
    help = "Undo a project's last promotion."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--clauses", action="store_true", help="of a clause model")

    def handle(self, *args: Any, **options: Any) -> None:
        kind = Kind.TOPIC if options["clauses"] else Kind.ENTITY
        project = project_named(options["project"])
        model_roll_back(project, kind)
        self.say(in_use_in_words(project, kind))
