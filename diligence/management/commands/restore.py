import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.management import base
from diligence.retention.backup.archive import BackupManifest
from diligence.retention.backup.restoring import backup_restore


class Command(base.Command):
    help = "Fill an empty installation, of either kind, from a backup. People and projects are never overwritten."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="made by `lexiscan backup`, or - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        manifest = self.from_input() if file == "-" else backup_restore(Path(file).expanduser())
        self.say(f"Restored {manifest.rows:,} rows and {manifest.files:,} files, as they were at {manifest.made_at}.")

    def from_input(self) -> BackupManifest:
        with tempfile.NamedTemporaryFile(dir=settings.HOME / "cache") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            copy.flush()
            return backup_restore(Path(copy.name))
