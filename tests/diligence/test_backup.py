"""Backup and restore, in whichever database and file store the tests run on."""

import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, models

from annotation.documents.search import holding
from annotation.errors import RefusedError
from annotation.labelling.assignment import task_next
from annotation.models import Document, Job, OwnStudio, Project, Task
from annotation.models.accounts import Identity, PasswordOrigin, SecondFactor
from annotation.projects.services import project_create
from diligence.retention.backup import making
from diligence.retention.backup.archive import RESTORING, backup_open
from diligence.retention.backup.making import backup_make
from diligence.retention.backup.restoring import backup_restore
from lexiscan.site.storage import stored_names
from tests.support.projects import answer, ingest, person

CONTRACT = "This Agreement is made on 4 March 2024 between Zoë Ångström Ltd 🙂 and Acme LLC. It lasts two (2) years."


def all_rows():
    tables = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(models.QuerySet(model).order_by("pk").values()) for model in tables}


def all_files():
    return {name: default_storage.open(name).read() for name in stored_names()}


def lose_the_files():
    for name in list(stored_names()):
        default_storage.delete(name)


def lose_everything():
    call_command("flush", interactive=False)
    lose_the_files()


def rewritten(backup, changes):
    """A sound ZIP, in which each named entry is what its function makes of it."""
    path = backup.with_name("rewritten.zip")
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := changes.get(name, bytes)(old.read(name))) is not None:
                new.writestr(name, content)
    return path


def with_manifest(backup, **changes):
    return rewritten(backup, {"manifest.json": lambda old: json.dumps(json.loads(old) | changes)})


@pytest.fixture
def deals(transactional_db):
    lose_the_files()
    project = project_create(name="Deals")
    ingest(project, CONTRACT)
    return project


@pytest.fixture
def backup(deals, tmp_path):
    backup_make(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_everything_comes_back(deals, tmp_path):
    answer(task_next(deals, person(deals, "annotator-1")), [(0, 4, "PARTY")])
    Task.objects.update(draft={"result": [None, 1.5, "\\u0000"]})
    Job.objects.update(result=models.Value(None, models.JSONField()), progress=1 / 3)
    OwnStudio.objects.create(project=deals, url="http://localhost", token="another party's token")
    user = person(deals, "reviewer-1")
    SecondFactor.objects.create(user=user, key="ab" * 20, last_step=1, recovery_digests=["digest"])
    Identity.objects.create(user=user, issuer="https://login.example.com", subject="subject-1")
    PasswordOrigin.objects.create(user=user)
    deals.invitations.create(user=user, role="reviewer")
    default_storage.save("no row/names this ü.jsonl.gz", ContentFile(b"\x1f\x8b not really"))
    last_id = project_create(name="Gone").pk
    Project.objects.filter(pk=last_id).delete()
    rows, files, path = all_rows(), all_files(), tmp_path / "backup.zip"

    assert backup_make(path).lost == []
    assert path.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(path) as archive:
        assert b"another party" not in archive.read("tables/annotation_ownstudio.jsonl")
        assert archive.read("secrets/site-key").decode() == settings.SECRET_KEY
    lose_everything()
    # As a restore that was killed leaves them.
    default_storage.save(RESTORING, ContentFile(b"."))
    default_storage.save(min(files), ContentFile(b"half"))
    backup_restore(path)

    assert all_rows() == rows
    assert all_files() == files
    assert Document.objects.filter(holding("angstrom")).count() == 1
    assert project_create(name="Next").pk == last_id + 1


def test_a_backup_shows_one_moment_and_keeps_no_writer_waiting(deals, tmp_path, monkeypatch):
    doomed = ingest(deals, "This contract is deleted while the backup runs.", "doomed.txt")

    def delete():
        Document.objects.filter(pk=doomed.pk).delete()
        default_storage.delete(doomed.original.name)

    def meanwhile(work, step):
        def elsewhere():
            work()
            connection.close()

        def interrupted(*arguments):
            with ThreadPoolExecutor() as threads:
                threads.submit(elsewhere).result()
            monkeypatch.setattr(making, step.__name__, step)
            return step(*arguments)

        monkeypatch.setattr(making, step.__name__, interrupted)

    meanwhile(delete, making._file_copy)
    made = backup_make(tmp_path / "first.zip")
    assert (made.manifest.tables["annotation_document"].rows, made.manifest.files, made.lost) == (1, 1, [])

    meanwhile(lambda: ingest(deals, "This contract comes too late.", "late.txt"), making.table_dump)
    tables = backup_make(tmp_path / "second.zip").manifest.tables
    assert (tables["annotation_document"].rows, tables["annotation_documenttext"].rows) == (1, 1)
    assert deals.documents.count() == 2


def test_a_file_that_was_already_lost_is_named(deals, tmp_path):
    lose_the_files()
    assert backup_make(tmp_path / "backup.zip").lost == [deals.documents.get().original.name]


def test_a_backup_that_cannot_be_written_leaves_nothing(backup, tmp_path):
    before = backup.read_bytes()
    with pytest.raises(RefusedError, match="exists already"):
        backup_make(backup)
    with pytest.raises(RefusedError, match="No such file or directory"):
        backup_make(tmp_path / "nowhere" / "backup.zip")
    with pytest.raises(RefusedError, match="being copied"):
        backup_make(settings.MEDIA_ROOT / "backup.zip")
    assert (list(tmp_path.iterdir()), backup.read_bytes()) == ([backup], before)


def test_live_data_is_never_overwritten(backup):
    rows, files = all_rows(), all_files()
    with pytest.raises(RefusedError, match="has people or projects"):
        backup_restore(backup)
    assert all_rows() == rows
    call_command("flush", interactive=False)
    with pytest.raises(RefusedError, match="holds files"):
        backup_restore(backup)
    assert all_files() == files


def test_what_cannot_be_restored_is_explained_and_changes_nothing(backup, monkeypatch):
    original = f"files/{Document.objects.get().original.name}"
    lose_everything()
    rows = all_rows()

    def refused(path, words):
        with pytest.raises(RefusedError, match=words):
            backup_restore(path)
        assert (all_rows(), all_files()) == (rows, {})

    refused(backup.with_name("absent.zip"), "No such file")
    refused(backup.parent, "Is a directory")
    refused(Path(__file__), "not a LexiScan backup")
    refused(with_manifest(backup, format=2, tables=None), "made by a newer LexiScan")
    refused(with_manifest(backup, migrations=[["training", "9999_later"]]), "made by a newer LexiScan")
    refused(rewritten(backup, {original: lambda _: None}), "holds 0 files of 1")
    # This shows only once the files are stored and every row is in.
    orphans = {"tables/annotation_project.jsonl": lambda old: b"[999999" + old[old.index(b",") :]}
    refused(rewritten(backup, orphans), "Nothing was restored")
    with zipfile.ZipFile(escaping := rewritten(backup, {}), "a") as archive:
        archive.writestr("secrets/../../elsewhere", "")
    refused(escaping, "lies outside")
    monkeypatch.setenv("LEXISCAN_SECRET_KEY", "another key")
    refused(backup, "not the key of this backup")


def test_damage_anywhere_is_noticed_or_harmless(backup):
    def contents():
        with backup_open(backup) as (archive, _):
            return {name: archive.read(name) for name in archive.namelist()}

    sound, expected, chance = backup.read_bytes(), contents(), random.Random(0)
    for _ in range(300):
        place, damaged = chance.randrange(len(sound)), bytearray(sound)
        damaged[place] ^= 1 << chance.randrange(8)
        backup.write_bytes(damaged[:place] if chance.random() < 0.1 else damaged)
        with suppress(RefusedError):
            assert contents() == expected
