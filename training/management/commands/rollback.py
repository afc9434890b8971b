from argparse import ArgumentParser
from typing import Any

from annotation.management import base
from annotation.projects.services import project_named
from training.registry.services import model_roll_back


class Command(base.Command):
    help = "Undo a project's last promotion."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        self.say(f"Records come from {model_roll_back(project_named(project)) or 'the starter'} again.")
