"""CPU time and peak memory of backup and restore, as an installation moves to PostgreSQL and S3 and back.

    python -m benchmarks.backup 500 5000

Each contract is a 30 kB file and 80 sentences of the demo's, about an NDA's size.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import django

from tests.support.stack import Stack

SENTENCES = 80


def fill(contracts):
    django.setup()
    from django.core.files.base import ContentFile
    from django.core.files.storage import default_storage
    from django.db import transaction

    from annotation.demo.services import CONTRACTS
    from annotation.models import Sentence
    from annotation.projects.services import project_create
    from lexiscan.site.database import migrate_if_behind

    migrate_if_behind()
    chance, project = random.Random(0), project_create(name="Made up")
    lines = [line for path in sorted(CONTRACTS.glob("*.txt")) for line in path.read_text().splitlines() if line]
    with transaction.atomic():
        for number in range(contracts):
            said = chance.choices(lines, k=SENTENCES)
            original = default_storage.save(f"projects/{project.key}/{number}", ContentFile(chance.randbytes(30_000)))
            document = project.documents.create(name=f"{number}.pdf", sha256=number, original=original)
            sizes = {"reader_version": 1, "length": 0, "page_count": 4, "seconds": 0}
            text = document.texts.create(content="\n".join(said), layout={}, **sizes)
            Sentence.objects.bulk_create(
                Sentence(project=project, text=text, index=at, start=0, content=line, fingerprint=at, priority=0)
                for at, line in enumerate(said)
            )


def measure(what, environment, *arguments):
    process = subprocess.Popen([sys.executable, "-m", "lexiscan", *arguments], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"  {what}: {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def move(contracts, folder):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LEXISCAN_")}
    old = inherited | {"LEXISCAN_HOME": str(folder / "old"), "DJANGO_SETTINGS_MODULE": "lexiscan.site.settings"}
    subprocess.run([sys.executable, "-c", f"import benchmarks.backup as b; b.fill({contracts})"], env=old, check=True)
    measure("backup, embedded", old, "backup", folder / "out.zip")
    print(f"  the file: {(folder / 'out.zip').stat().st_size / 1e6:.0f} MB")
    stack = Stack(LEXISCAN_SECRET_KEY=(folder / "old" / "secrets" / "site-key").read_text())
    try:
        stack.up("database", "storage")
        measure("restore, scaled", stack.environment, "restore", folder / "out.zip")
        measure("backup, scaled", stack.environment, "backup", folder / "back.zip")
    finally:
        stack.stop()
    measure("restore, embedded", old | {"LEXISCAN_HOME": str(folder / "new")}, "restore", folder / "back.zip")


if __name__ == "__main__":
    for count in map(int, sys.argv[1:]):
        print(f"{count} contracts")
        with tempfile.TemporaryDirectory() as scratch:
            move(count, Path(scratch))
