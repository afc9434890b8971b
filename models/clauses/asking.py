"""Choosing the sentences to ask about next."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from models.clauses.interface import ClauseDocument, Question
from models.clauses.model import ClauseModel, starter_embeddings
from models.clauses.terms import words_of

_SHORTLIST = 2
"""Times the batch's size. On a longer list, a ranked batch is mostly variety."""
_MOST_COMPARED = 1000


def choose_sentences(
    model: ClauseModel,
    topic: str,
    pool: Sequence[ClauseDocument],
    asked: Collection[tuple[int, int]],
    size: int,
    *,
    scores: Sequence[np.ndarray] | None = None,
) -> list[Question]:
    """Choose the sentences to ask about next.

    The sentences nearest to even odds, which for a rare topic are mostly its likeliest, and unlike each other.

    `asked` holds the document and sentence numbers already put to someone; `scores` are the pool's, if known.
    """
    column = model.topic_names.index(topic)
    by_document = [rows[:, column] for rows in (map(model.score, pool) if scores is None else scores)]
    earlier = [pool[document].texts[sentence] for document, sentence in sorted(asked)]
    shortlist = list(islice(_least_certain(pool, by_document, earlier), _SHORTLIST * size))
    if len(shortlist) <= size:
        return shortlist
    texts = [pool[question.document].texts[question.sentence] for question in shortlist]
    uncertainty = np.array([1 - 2 * abs(question.score - 0.5) for question in shortlist])
    return [shortlist[row] for row in _ranked_batch(texts, uncertainty, earlier[-_MOST_COMPARED:], size)]


def _least_certain(pool: Sequence[ClauseDocument], scores: list[np.ndarray], earlier: list[str]) -> Iterator[Question]:
    """Each wording once, so that boilerplate costs one answer."""
    seen = {(), *(tuple(words_of(text)) for text in earlier)}
    flat, ends = np.concatenate([np.zeros(0), *scores]), np.cumsum(list(map(len, scores)))
    for row in np.argsort(np.abs(flat - 0.5), kind="stable"):
        document = int(np.searchsorted(ends, row, side="right"))
        sentence = int(row - ends[document] + len(scores[document]))
        if (wording := tuple(words_of(pool[document].texts[sentence]))) not in seen:
            seen.add(wording)
            reason = "The model is unsure" if flat[row] > 0.2 else "It is among the likeliest that nobody has seen"
            yield Question(document, sentence, float(flat[row]), reason)


def _ranked_batch(texts: list[str], uncertainty: np.ndarray, earlier: list[str], size: int) -> np.ndarray:
    """Trade uncertainty against distance from what was asked or chosen (Cardoso et al., 2017). modAL loads torch."""
    from modAL.batch import ranked_batch
    from modAL.models import ActiveLearner

    embeddings = starter_embeddings()
    vectors = embeddings.of(embeddings.terms.read([*texts, *earlier, ""]))
    learner = ActiveLearner(None)
    # The empty sentence stands in while nothing has been asked: it is equally far from all others.
    learner.X_training = vectors[len(texts) :]
    return ranked_batch(
        learner, vectors[: len(texts)], uncertainty / uncertainty.max().clip(1e-9), size, "euclidean", 1
    )[0]
