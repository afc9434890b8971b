"""Lays what people said over a model's passages of one topic."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from models.clauses.interface import Passage
from training.models.clauses import Decision


class Piece(NamedTuple):
    sentences: range
    passage: Passage | None
    """The model's, of which this is all or a part."""
    decision: str


def _runs(indexes: Iterable[int]) -> Iterator[range]:
    for _, run in groupby(enumerate(sorted(indexes)), key=lambda pair: pair[1] - pair[0]):
        members = [index for _, index in run]
        yield range(members[0], members[-1] + 1)


def pieces_of(passages: Iterable[Passage], said: Mapping[int, bool], taken: Collection[int]) -> Iterator[Piece]:
    """Cut a topic's passages where people's answers differ from the model's.

    `passages` come best first. `said` holds annotators' answers, and reviewers have decided on the `taken`.

    Of the passages under the cut-off, only the best one that nobody has judged is kept.
    """
    covered, runners_up = set(taken), []
    for passage in passages:
        if not passage.relevant:
            runners_up.append(passage)
            continue
        free = set(passage.sentences) - covered
        refused = {index for index in free if said.get(index) is False}
        yield from (Piece(run, passage, Decision.REJECTED) for run in _runs(refused))
        for run in _runs(free - refused):
            yield Piece(run, passage, Decision.ACCEPTED if all(index in said for index in run) else "")
        covered |= free
    missed = {index for index, relevant in said.items() if relevant} - covered
    yield from (Piece(run, None, Decision.ADDED) for run in _runs(missed))
    covered.update(said)
    if best := next((passage for passage in runners_up if covered.isdisjoint(passage.sentences)), None):
        yield Piece(best.sentences, best, "")


def sentences_within(spans: Iterable[tuple[int, int]], start: int, end: int) -> list[int]:
    """Number the sentences that overlap a stretch of text."""
    return [index for index, (first, stop) in enumerate(spans) if first < end and start < stop]
