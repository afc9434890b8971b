"""Choosing the sentences to ask about next."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.special import logit

from models.clauses.interface import ClauseDocument, Question
from models.clauses.model import ClauseModel, starter_embeddings
from models.clauses.terms import words_of

_SHORTLIST = 10
"""Times the batch's size."""
_VARIETY = 4.0
"""In logits: what a sentence loses if it means the same as one that was asked."""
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
    uncertainty = -np.abs(logit(np.clip([question.score for question in shortlist], 1e-9, 1 - 1e-9)))
    return [shortlist[row] for row in _varied(texts, uncertainty, earlier[-_MOST_COMPARED:], size)]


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


def _varied(texts: list[str], worth: np.ndarray, earlier: list[str], size: int) -> Iterator[int]:
    """Trade worth against likeness to what was asked or chosen: maximal marginal relevance."""
    embeddings = starter_embeddings()
    vectors, asked = np.split(embeddings.of(embeddings.terms.read([*texts, *earlier])), [len(texts)])
    likeness = (vectors @ asked.T).max(axis=1, initial=0)
    for _ in range(size):
        yield (best := int(np.argmax(worth - _VARIETY * likeness**2)))
        likeness = np.maximum(likeness, vectors @ vectors[best])
        worth[best] = -np.inf
