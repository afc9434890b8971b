"""Choosing the sentences to ask about next."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.special import logit

from models.clauses.interface import ClauseDocument, Question
from models.clauses.model import ClauseModel, starter_embeddings
from models.clauses.terms import words_of

_SHORTLIST = 20
"""Times the batch's size."""
_AIM = 1.0
"""The logit that is most worth asking about. It is above even odds, because relevant sentences are the scarce ones."""
_MOST_BEHIND = 2.0
"""In logits: the most that a sentence loses for not being its contract's best."""
_VARIETY = 3.0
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

    They are uncertain, which for a rare topic mostly means its likeliest, the best of their contracts, and varied.

    `asked` holds the document and sentence numbers already put to someone; `scores` are the pool's, if known.
    """
    column = model.topic_names.index(topic)
    by_document = [rows[:, column] for rows in (map(model.score, pool) if scores is None else scores)]
    earlier = [pool[document].texts[sentence] for document, sentence in sorted(asked)]
    ranked = list(islice(_most_informative(pool, by_document, earlier), _SHORTLIST * size))
    shortlist = [question for question, _ in ranked]
    if len(shortlist) <= size:
        return shortlist
    texts = [pool[question.document].texts[question.sentence] for question in shortlist]
    worth = np.array([worth for _, worth in ranked])
    return [shortlist[row] for row in _varied(texts, worth, earlier[-_MOST_COMPARED:], size)]


def _most_informative(
    pool: Sequence[ClauseDocument], scores: list[np.ndarray], earlier: list[str]
) -> Iterator[tuple[Question, float]]:
    """Yield questions with their worth, best first. Each wording comes once, so that boilerplate costs one answer."""
    seen = {(), *(tuple(words_of(text)) for text in earlier)}
    worth = [_worth(document, column, seen) for document, column in zip(pool, scores, strict=True)]
    flat, ends = np.concatenate([np.zeros(0), *worth]), np.cumsum(list(map(len, scores)))
    for row in np.argsort(-flat, kind="stable"):
        document = int(np.searchsorted(ends, row, side="right"))
        sentence = int(row - ends[document] + len(scores[document]))
        if (wording := tuple(words_of(pool[document].texts[sentence]))) not in seen:
            seen.add(wording)
            score = float(scores[document][sentence])
            reason = "The model is unsure" if score > 0.2 else "It is among the likeliest that nobody has seen"
            yield Question(document, sentence, score, reason), float(flat[row])


def _worth(document: ClauseDocument, scores: np.ndarray, seen: Collection[tuple[str, ...]]) -> np.ndarray:
    """A contract's best sentence decides what the report says of it, so the others are worth less."""
    logits = logit(scores.astype(float).clip(1e-9, 1 - 1e-9))
    unasked = (logits[row] for row in np.argsort(-logits) if tuple(words_of(document.texts[row])) not in seen)
    return -np.abs(logits - _AIM) - (next(unasked, 0) - logits).clip(0, _MOST_BEHIND)


def _varied(texts: list[str], worth: np.ndarray, earlier: list[str], size: int) -> Iterator[int]:
    """Trade worth against likeness to what was asked or chosen: maximal marginal relevance."""
    embeddings = starter_embeddings()
    vectors, asked = np.split(embeddings.of(embeddings.terms.read([*texts, *earlier])), [len(texts)])
    likeness = (vectors @ asked.T).max(axis=1, initial=0)
    for _ in range(size):
        yield (best := int(np.argmax(worth - _VARIETY * likeness**2)))
        likeness = np.maximum(likeness, vectors @ vectors[best])
        worth[best] = -np.inf
