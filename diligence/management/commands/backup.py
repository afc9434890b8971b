import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.errors import RefusedError
from annotation.management import base
from diligence.retention.backup.making import Made, backup_make


class Command(base.Command):
    help = "Write the database, the files, the models and the keys to one file. LexiScan may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a new file, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        made = self.to_output() if file == "-" else backup_make(Path(file).expanduser())
        for name in made.lost:
            self.say(f"Warning: {name} is missing from the file store, and so from the backup.")
        self.say(
            f"Backed up {made.manifest.rows:,} rows and {made.manifest.files:,} files. "
            "The backup holds your contracts and keys, unencrypted: keep it safe."
        )

    def to_output(self) -> Made:
        if sys.stdout.isatty():
            raise RefusedError("Send the output to a file. With `docker compose exec`, add -T.")
        with tempfile.TemporaryDirectory(dir=settings.HOME / "cache") as scratch:
            made = backup_make(Path(scratch, "backup.zip"))
            with Path(scratch, "backup.zip").open("rb") as backup:
                shutil.copyfileobj(backup, sys.stdout.buffer)
        sys.stdout.flush()
        return made
