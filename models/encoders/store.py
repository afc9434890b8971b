"""The folder in which a machine keeps its converted encoders, each fetched once."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from models.encoders.encoder import Encoder, EncoderSpec
from models.folder import MANIFEST, read_folder
from models.runtime import Runtime

_CONVERSION = 1
"""Raised whenever a new conversion would give other vectors."""


def encoder_folder(store: Path, base: str) -> Path:
    """Return where the converted `base` lies, or would lie. A base that is a folder is known by its files."""
    files = sorted(Path(base).iterdir()) if Path(base).is_dir() else []
    source = (_CONVERSION, base, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return store / f"{Path(base).name[:60]}-{hashlib.sha256(repr(source).encode()).hexdigest()[:12]}"


def fetch_encoder(store: Path, base: str, *, again: bool = False) -> Path:
    """Return the folder of the converted `base`, which is downloaded and converted if the store lacks it."""
    folder = encoder_folder(store, base)
    if again or not (folder / MANIFEST).is_file():
        store.mkdir(parents=True, exist_ok=True)
        with FileLock(store / ".lock"), tempfile.TemporaryDirectory(dir=store) as scratch:
            if again or not (folder / MANIFEST).is_file():
                from models.encoders.conversion import convert_encoder

                convert_encoder(base, Path(scratch, "encoder"))
                shutil.rmtree(folder, ignore_errors=True)
                Path(scratch, "encoder").rename(folder)
    return folder


def load_encoder(folder: Path, runtime: Runtime) -> Encoder:
    """Load a converted encoder, or the one that a model folder carries."""
    manifest, files = read_folder(folder)
    return Encoder(EncoderSpec(**manifest.tagger["encoder"]), files, runtime)
