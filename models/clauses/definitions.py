"""A first guess at a topic from its name, definition and examples, before any sentence has been labelled."""

from collections.abc import Sequence

import numpy as np

from models.clauses.embeddings import StaticEmbeddings, unit
from models.clauses.features import Features
from models.clauses.interface import Topic

_BY_DEFINITION = (1.7, 3.9, 2.6, -8.2)
_WITH_EXAMPLES = (2.1, 1.2, 2.5, -8.4)
"""The logit's weights for the likeness of words, of meaning and of the heading's meaning, and its bias.

They were fitted, with the weights in `quick_training`, on the 27 of CUAD's topics that new topics are not measured on.
"""
_LIKENESS_TO_EXAMPLES = 4.1


def describe(topics: Sequence[Topic], embeddings: StaticEmbeddings) -> np.ndarray:
    """Turn each topic's wording into weights for `described_logits`: features by topics, the biases as the last row.

    Examples lend only their embeddings, since their words may be secret.
    """
    columns = []
    for topic in topics:
        words = embeddings.terms.read([f"{topic.name}. {topic.name}. {topic.definition}"])
        by_words, by_meaning, by_heading, bias = _WITH_EXAMPLES if topic.examples else _BY_DEFINITION
        defined, keywords = embeddings.of(words)[0], embeddings.terms.word_weights(words).toarray()[0]
        shown = unit(embeddings.of(embeddings.terms.read(topic.examples)).sum(axis=0, keepdims=True))[0]
        meant = by_meaning * defined + _LIKENESS_TO_EXAMPLES * shown
        columns.append(np.concatenate([by_words * keywords, meant, by_heading * defined, [bias]]))
    return np.array(columns, np.float32).T.copy()


def described_logits(described: np.ndarray, features: Features) -> np.ndarray:
    """Score each sentence by its likeness to each topic's wording."""
    words = features.embeddings.terms.word_weights(features.words)
    meanings = features.surroundings()[:, : 2 * features.vectors.shape[1]]
    return words @ described[: words.shape[1]] + meanings @ described[words.shape[1] : -1] + described[-1]
