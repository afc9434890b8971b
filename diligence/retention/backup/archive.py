"""The backup file: a ZIP of `manifest.json`, `tables/NAME.jsonl`, `files/` and `secrets/`."""

import json
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from annotation.errors import RefusedError
from annotation.formats import format_check

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
SECRETS = "secrets/"
SITE_KEY = "site-key"
RESTORING = "restore-in-progress"
"""A file in the store which says that the others there came from a restore that has not ended."""


@dataclass(frozen=True)
class TableManifest:
    columns: list[str]
    rows: int
    last_id: int | None
    """The highest ever given out, so that a deleted row's id never comes to mean another."""


@dataclass(frozen=True)
class BackupManifest:
    release: str
    made_at: str
    migrations: list[tuple[str, str]]
    """They define the schema that the tables are in."""
    tables: dict[str, TableManifest]
    files: int

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def table_entry(table: str) -> str:
    """The name of a table's entry in a backup."""
    return f"tables/{table}.jsonl"


def entry_create(archive: ZipFile, name: str) -> IO[bytes]:
    """Open a new entry of a backup for writing."""
    entry = ZipInfo(name, time.localtime()[:6])
    entry.external_attr = 0o600 << 16
    # Most stored files are compressed already.
    entry.compress_type = ZIP_STORED if name.startswith(FILES) else ZIP_DEFLATED
    return archive.open(entry, "w", force_zip64=True)


def names_under(archive: ZipFile, folder: str) -> list[str]:
    """The names of a backup's entries within one of its folders."""
    return [name.removeprefix(folder) for name in archive.namelist() if name.startswith(folder) and name[-1] != "/"]


def manifest_write(archive: ZipFile, manifest: BackupManifest) -> None:
    """Write a backup's manifest."""
    with entry_create(archive, MANIFEST) as entry:
        entry.write(json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1).encode())


def _manifest_read(archive: ZipFile) -> BackupManifest:
    described = json.loads(archive.read(MANIFEST))
    format_check("The backup", described.pop("format"), FORMAT)
    tables = {name: TableManifest(**table) for name, table in described["tables"].items()}
    migrations = [(app, name) for app, name in described["migrations"]]
    return BackupManifest(**described | {"tables": tables, "migrations": migrations})


def _verify(archive: ZipFile, manifest: BackupManifest) -> None:
    for name in archive.namelist():
        if ".." in PurePosixPath(name).parts or "//" in name:
            raise ValueError(f"{name} lies outside its folder")
    if missing := {*map(table_entry, manifest.tables), SECRETS + SITE_KEY}.difference(archive.namelist()):
        raise ValueError(f"{min(missing)} is missing")
    if (found := len(names_under(archive, FILES))) != manifest.files:
        raise ValueError(f"it holds {found} files of {manifest.files}")
    if broken := archive.testzip():
        raise ValueError(f"{broken} does not match its checksum")


def damaged(why: object) -> RefusedError:
    """The error for a backup that cannot be trusted."""
    return RefusedError(f"The file is not a LexiScan backup, or is damaged ({why}). Nothing was changed.")


@contextmanager
def backup_open(path: Path) -> Iterator[tuple[ZipFile, BackupManifest]]:
    """Open a backup with its manifest. Every byte is checked before any is used."""
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = _manifest_read(archive)
            _verify(archive, manifest)
        # A flipped bit can also make an entry look encrypted, or send a read to before the file's start.
        except (
            BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
        ) as error:
            raise damaged(error) from error
        yield archive, manifest
