"""Looks for a phrase wherever an installation could have kept it."""

import gzip
import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path


def holds(content, phrase):
    """Also inside what is compressed."""
    if phrase.lower().encode() in content.lower():
        return True
    if content.startswith(b"\x1f\x8b"):
        return holds(gzip.decompress(content), phrase)
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(holds(archive.read(name), phrase) for name in archive.namelist())
    return False


def files_under(folder):
    """Unlike `rglob`, this survives a worker removing a folder meanwhile."""
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def files_with(phrase, folder):
    found = []
    for path in files_under(folder):
        # A worker may have removed the file, or be halfway through writing it.
        with suppress(FileNotFoundError, EOFError, zipfile.BadZipFile):
            if path.is_file() and holds(path.read_bytes(), phrase):
                found.append(str(path.relative_to(folder)))
    return sorted(found)
