"""Choosing the sentences to ask about next."""

from collections.abc import Collection, Sequence

import numpy as np

from models.clauses.interface import ClauseDocument, Question
from models.clauses.model import ClauseModel


def choose_sentences(
    model: ClauseModel,
    topic: str,
    pool: Sequence[ClauseDocument],
    asked: Collection[tuple[int, int]],
    size: int,
    *,
    scores: Sequence[np.ndarray] | None = None,
) -> list[Question]:
    """`asked` holds the document and sentence numbers already put to someone; `scores` are the pool's, if known."""
    column = model.topic_names.index(topic)
    found = [
        Question(number, sentence, score, "The model is unsure")
        for number, rows in enumerate(map(model.score, pool) if scores is None else scores)
        for sentence, score in enumerate(rows[:, column].tolist())
        if (number, sentence) not in asked
    ]
    return sorted(found, key=lambda question: abs(question.score - 0.5))[:size]
