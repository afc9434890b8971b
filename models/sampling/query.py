"""What every strategy is given, and what it returns. This module is light, so that pages may import it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from models.tagging.interface import Example, TaggerInput

if TYPE_CHECKING:
    from models.sampling.uncertainty import UncertaintyMeter

TASK_COST_WORDS = 10
"""Opening a task costs about as much as reading this many words."""

DEFAULT = "default"
STRATEGY_TITLES = {
    DEFAULT: "Most to learn for the least reading (recommended)",
    "random": "Random",
    "least-confidence": "Least confidence",
    "normalised": "Length-normalised log-probability",
    "margin": "Smallest margin",
    "entropy": "Token entropy",
    "committee": "Committee disagreement",
    "ranked-batch": "Ranked batch",
}


class PoolSentence(NamedTuple):
    id: int
    sentence: TaggerInput
    document: int
    fingerprint: int
    """Equal for sentences with the same words."""


class Choice(NamedTuple):
    candidate: PoolSentence
    reason: str


@dataclass(frozen=True)
class QueryContext:
    """What a strategy knows of a project, beside its pool."""

    labels: Mapping[str, str]
    """Each label's definition, which may be blank."""
    examples: Sequence[Example] = ()
    asked: Sequence[str] = ()
    """The sentences that people have been shown, whether or not they answered."""
    meter: "UncertaintyMeter | None" = None
    """Holds the newest tagger, once there is one."""
    f1: Mapping[str, float] = field(default_factory=dict)
    """That tagger's F1 from 0 to 1, for the labels where it has been measured."""
    seed: int = 0
    focus: str | None = None
    """A label that most of the batch is to be about."""
    known: frozenset[str] = frozenset()
    """The labels that the starter finds without any answer."""


Pool = Iterable[Sequence[PoolSentence]]
"""Chunks, which are read once and never all held in memory."""
Strategy = Callable[[Pool, QueryContext, int], list[Choice]]
"""Returns at most that many sentences, best first, no two with the same words."""


def cost_of(text: str) -> int:
    return len(text.split()) + TASK_COST_WORDS
