"""Whose answers count, and in what order."""

from annotation.models import Origin

BY_PEOPLE = (Origin.ADJUDICATED, Origin.PERSON, Origin.IMPORTED)
TRUST = (*BY_PEOPLE, Origin.CORRECTED, Origin.WEAK, Origin.MODEL)
ANNOTATORS = (Origin.PERSON, Origin.IMPORTED)
"""Answers given here and elsewhere are peers: where they differ, a reviewer decides."""


def peers_of(origin: str) -> tuple[str, ...]:
    """The origins whose answers weigh the same as this one's."""
    return ANNOTATORS if origin in ANNOTATORS else (origin,)
