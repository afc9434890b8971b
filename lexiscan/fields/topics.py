"""The starter clause model's scores, as evidence for a field that belongs to one of its topics."""

from functools import cache
from typing import TYPE_CHECKING

from lexiscan.reading import Document

if TYPE_CHECKING:
    from models.clauses.model import ClauseModel

TopicScores = dict[int, dict[str, float]]
"""By sentence number and topic. The first sentence is always there, so that a scored contract's are never empty."""

_LEAST_SCORE = 0.01


@cache
def _clause_model() -> "ClauseModel":
    from models.clauses.model import load_clause_model  # SciPy is slow to import, and few fields need it.

    return load_clause_model()


def topic_scores(document: Document) -> TopicScores:
    """Score every sentence, and keep what is not negligible."""
    from models.clauses.interface import ClauseDocument

    model = _clause_model()
    scores = model.score(ClauseDocument(document.text, document.sentences))
    found: TopicScores = {0: {}}
    for sentence, topic in zip(*(scores >= _LEAST_SCORE).nonzero(), strict=True):
        found.setdefault(int(sentence), {})[model.topics[topic].name] = round(float(scores[sentence, topic]), 3)
    return found
