"""Looks for a phrase wherever an installation could have kept it."""

import gzip
import io
import zipfile
from contextlib import suppress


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


def files_with(phrase, folder):
    found = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and holds(path.read_bytes(), phrase):
                found.append(str(path.relative_to(folder)))
    return sorted(found)
