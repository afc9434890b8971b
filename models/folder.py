"""The model folder: a manifest and the flat files that it lists."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
VOCABULARY = "vocabulary.json"


class ModelError(Exception):
    """A model cannot be read or trained. The message is fit to show to a user."""


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    labels: list[str]
    tagger: dict[str, Any]
    """The tagger's `kind`, and whatever that kind needs beside its files."""


def write_folder(folder: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """The manifest goes last, so a folder that was left half written does not load."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    described = {"format": FORMAT_VERSION, **asdict(manifest), "files": checksums}
    (folder / MANIFEST).write_text(json.dumps(described, indent=2) + "\n", encoding="utf-8")


def read_folder(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model folder: it has no {MANIFEST}.")
    try:
        described = json.loads((folder / MANIFEST).read_bytes())
        if described["format"] != FORMAT_VERSION:
            raise ModelError(
                f"The model in {folder} has format {described['format']}; this LexiScan reads format {FORMAT_VERSION}."
            )
        manifest = Manifest(described["name"], described["labels"], described["tagger"])
        return manifest, {name: _read_file(folder, name, checksum) for name, checksum in described["files"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, error: Exception) -> ModelError:
    reason = f"{error} is missing" if isinstance(error, KeyError) else error
    return ModelError(f"The model in {folder} is damaged: {reason}")


def _read_file(folder: Path, name: str, checksum: str) -> bytes:
    if Path(name).name != name:
        raise ValueError(f"{name} lies outside the folder")
    content = (folder / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError(f"{name} does not match its checksum")
    return content
