"""Whose answers count, and in what order."""

from annotation.models import Origin

BY_PEOPLE = (Origin.ADJUDICATED, Origin.PERSON, Origin.IMPORTED)
TRUST = (*BY_PEOPLE, Origin.CORRECTED, Origin.WEAK, Origin.MODEL)
