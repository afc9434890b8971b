from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.management import base
from training.runs.encoders import NONE, encoder_fetch


class Command(base.Command):
    help = "Fetch and convert the pretrained encoder that projects train on, and print its folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group()
        which.add_argument("name", nargs="?", metavar="NAME", help="another encoder on Hugging Face, or its folder")
        which.add_argument("--multilingual", action="store_true", help="the one for projects in other languages")
        parser.add_argument("--again", action="store_true", help="even if this machine has it already")

    def handle(self, *args: Any, name: str | None, multilingual: bool, again: bool, **options: Any) -> None:
        name = name or (settings.MULTILINGUAL_ENCODER if multilingual else settings.ENCODER)
        if name == NONE:
            self.say("The settings ask for no encoder.")
            return
        self.stdout.write(str(encoder_fetch(str(Path(name).resolve()) if Path(name).is_dir() else name, again=again)))
