"""LexiScan: one contract in, one validated record out."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexiscan.extraction.files import extract, extract_many
    from lexiscan.record import Amount, Clause, EndDate, Entity, Jurisdiction, Party, Record, RecordWarning, Value

__all__ = [
    "Amount",
    "Clause",
    "EndDate",
    "Entity",
    "Jurisdiction",
    "Party",
    "Record",
    "RecordWarning",
    "Value",
    "extract",
    "extract_many",
]


def _check_models_package() -> None:
    """Python prefers a `models.py` or `models/` beside the user's script to the package that we install."""
    found = find_spec("models")
    if found and found.origin and Path(found.origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
        raise ImportError(
            f"{found.origin} hides LexiScan's own package `models`. Rename it, or move it into a package of yours."
        )


_check_models_package()


def __getattr__(name: str) -> Any:
    """Import on first use, so that the site and the command line do not pay for what they never call."""
    if name not in __all__:
        raise AttributeError(f"module 'lexiscan' has no attribute {name!r}")
    return getattr(import_module("lexiscan.extraction.files" if name.islower() else "lexiscan.record"), name)
