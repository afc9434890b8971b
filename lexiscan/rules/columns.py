"""Candidates for the register's columns, which have no label of their own for a tagger to learn."""

from typing import NamedTuple


class Proposal(NamedTuple):
    """A possible value, already normalised, and the words in the document that it comes from."""

    start: int
    end: int
    value: str
    score: float
