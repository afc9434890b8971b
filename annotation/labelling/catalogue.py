"""What the shipped clause model knows, read without loading it."""

import json
from functools import cache
from typing import Any

from models.clauses.model import STARTER
from models.folder import MANIFEST

DUE_DILIGENCE = (
    "Change Of Control",
    "Anti-Assignment",
    "Exclusivity",
    "Non-Compete",
    "Most Favored Nation",
    "Rofr/Rofo/Rofn",
    "Termination For Convenience",
    "Cap On Liability",
    "Uncapped Liability",
    "Ip Ownership Assignment",
)
"""What a new project looks for."""


@cache
def _manifest() -> dict[str, Any]:
    return json.loads((STARTER / MANIFEST).read_bytes())


def clause_starter_name() -> str:
    return _manifest()["name"]


def catalogue() -> dict[str, str]:
    """Definitions by name."""
    return dict(zip(_manifest()["labels"], _manifest()["tagger"]["definitions"], strict=True))
