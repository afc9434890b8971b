"""What each release stored still opens, and what a later one stored is refused."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from diligence.models.records import StoredRecord
from diligence.records.services import RECORD_FORMAT, record_of
from tests.support.projects import ingest
from tests.support.server import Server
from tests.support.tools import REPOSITORY

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/facts.json"))
LATER_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = {leaves}
    operations = [
        migrations.RenameField("project", "name", "title"),
        migrations.AddField("project", "client", models.TextField(default="unknown")),
        migrations.RunSQL("UPDATE annotation_project SET title = upper(title)"),
    ]
"""


def facts_in(installation, expected):
    code = f"import json; from tests.releases.keep import facts; print(json.dumps(facts({expected['token']!r})))"
    installation.environment["PYTHONPATH"] = str(REPOSITORY)
    return json.loads(installation.run("shell", "--no-imports", "--command", code).stdout)


def database_of(home):
    return closing(sqlite3.connect(home / "database" / "lexiscan.sqlite3", isolation_level=None))


@pytest.fixture
def installation(tmp_path):
    return Server(tmp_path / "home")


@pytest.mark.parametrize("kept", ["home.zip", "backup.zip"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_what_a_release_stored_still_opens(installation, release, kept):
    if kept == "home.zip":
        shutil.unpack_archive(release / kept, installation.home)
    else:
        installation.run("restore", release / kept)
    expected = json.loads((release / "facts.json").read_text())
    found = facts_in(installation, expected)
    assert {name: found[name] for name in expected} == expected


def test_a_backup_is_upgraded_by_a_later_release_whose_database_this_one_then_refuses(installation, tmp_path):
    from django.db.migrations.loader import MigrationLoader

    later = shutil.copytree(REPOSITORY / "annotation" / "migrations", tmp_path / "later_migrations")
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(leaves=MigrationLoader(None).graph.leaf_nodes()))
    (tmp_path / "later_settings.py").write_text(
        "from lexiscan.site.settings import *\nMIGRATION_MODULES = {'annotation': 'later_migrations'}"
    )
    restore = [sys.executable, "-m", "django", "restore", RELEASES[0] / "backup.zip", "--settings", "later_settings"]
    environment = installation.environment | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(REPOSITORY)])}
    subprocess.run(restore, env=environment, check=True)
    with database_of(installation.home) as database:
        projects = database.execute("SELECT title, client FROM annotation_project ORDER BY id").fetchall()
    assert projects == [("DEMO", "unknown"), ("ELSEWHERE", "unknown")]

    for command in (["project", "list"], ["backup", tmp_path / "backup.zip"]):
        refusal = installation.run(*command, check=False)
        assert refusal.returncode == 1
        assert refusal.stderr.startswith("Error: A newer LexiScan has upgraded this database")


def test_a_newer_home_is_refused_and_left_alone(installation):
    installation.home.mkdir()
    (installation.home / "format").write_text("2\n")
    assert "A newer LexiScan has upgraded" in installation.run("project", "list", check=False).stderr
    assert [path.name for path in installation.home.iterdir()] == ["format"]


def test_a_newer_layout_is_refused(project):
    document = ingest(project, "This Agreement is made on 4 March 2024.")
    document.text.reader_version += 1
    with pytest.raises(RefusedError, match="made by a newer LexiScan"):
        document_restore(document)


def test_a_newer_record_is_refused(project):
    document = ingest(project, "This Agreement is made on 4 March 2024.")
    record_of(document)
    StoredRecord.objects.update(format=RECORD_FORMAT + 1)
    with pytest.raises(RefusedError, match="made by a newer LexiScan"):
        record_of(document)
