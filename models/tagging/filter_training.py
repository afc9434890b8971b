"""Fit the sentence filter, and set its threshold on sentences that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from models.tagging.interface import Example
from models.tagging.logistic import fit_correction
from models.tagging.sentence_filter import UNKNOWN_WORD_TERM, UNSEEN, SentenceFilter, find_terms, sigmoid, with_hints
from models.text.spans import DEFAULT_LABELS
from models.text.vocabulary import MIN_GROUPS, Vocabulary

FOLDS = 4
PENALTY = 0.1
COMMON_WORDS = 1500
MAX_THRESHOLD = 0.15
FULL_WEIGHT_LENGTH = 300
UNHINTED_SLACK = 5
"""Without the patterns' help the filter may miss this many times as much. It bounds the loss where they fail."""
MIN_EVIDENCE = 100
"""With fewer entity-bearing sentences than this, a new filter cannot show its recall and passes everything."""


def fit_filter(
    examples: Sequence[Example],
    labels: Sequence[str],
    vocabulary: Vocabulary,
    *,
    recall: float,
    start: SentenceFilter | None = None,
) -> tuple[SentenceFilter, np.ndarray]:
    """Return the filter and each example's cross-validated relevance.

    From a `start`, weights only rise and the threshold only falls, so whatever passed before still passes.
    """
    targets = np.array([bool(example.spans) for example in examples])
    weights = np.array([_weight(example, labels) for example in examples])
    groups = np.unique([example.group for example in examples], return_inverse=True)[1]
    common_words = start.common_words if start else min(COMMON_WORDS, len(vocabulary.words))
    sentences = [example.sentence for example in examples]
    terms, rows = find_terms(sentences, vocabulary, common_words)
    shared, idf = _shared_terms(terms, rows, groups)
    if start:
        base = _with_terms(replace(start, vocabulary=vocabulary), shared)
    else:
        prior = np.log((weights @ targets + 1) / (weights @ ~targets + 1))
        base = SentenceFilter(vocabulary, common_words, shared, idf, np.zeros_like(idf), float(prior), 0.0)

    columns, values = base.tf_idf(terms, rows)
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(examples), len(base.terms)))
    offsets = matrix @ base.weights + base.bias
    own_labels = sorted(set(labels) - set(DEFAULT_LABELS))
    own = np.array([[any(span.label == label for span in e.spans) for e in examples] for label in own_labels], bool)
    if start:
        # A sentence that passes with room to spare would only raise the weights of the plain words around its entity.
        weights[targets & ~own.any(axis=0) & (with_hints(sigmoid(offsets), sentences) >= MAX_THRESHOLD)] = 0
    learnt = np.searchsorted(base.terms, shared[:-1])
    matrix = matrix[:, learnt]

    def fit(chosen: np.ndarray) -> np.ndarray:
        if not len(learnt):
            return np.zeros(0)
        return fit_correction(
            matrix[chosen],
            targets[chosen],
            weights[chosen],
            offsets=offsets[chosen],
            penalty=PENALTY,
            only_raise=start is not None,
        )

    logits = offsets.copy()
    for fold in range(FOLDS):
        held_out = groups % FOLDS == fold
        logits[held_out] += matrix[held_out] @ fit(~held_out)
    unhinted = sigmoid(logits)
    relevance = with_hints(unhinted, sentences)

    fitted = base.weights.copy()
    fitted[learnt] += fit(np.ones(len(examples), bool))
    cuts = [_cut(relevance[targets], 1 - recall)]
    if not start:
        cuts.append(_cut(unhinted[targets], UNHINTED_SLACK * (1 - recall)))
    # A project's own label has no patterns, and may be rare enough to fit wholly into the share that is missed.
    cuts += [_cut(relevance[bearing], 1 - recall) for bearing in own]
    threshold = min(cuts)
    if start:
        threshold = min(start.threshold, threshold)
    elif targets.sum() < MIN_EVIDENCE or len(np.unique(groups[targets])) < FOLDS:
        threshold = 0.0
    return replace(base, weights=fitted, threshold=threshold), relevance


def _weight(example: Example, labels: Sequence[str]) -> float:
    """Passing an empty sentence costs the tagger's time, so a long one weighs more.

    It is surely empty only as far as someone looked for every label.
    """
    if example.spans:
        return example.weight
    if any(hint.label in example.unknown for hint in example.sentence.hints):
        return 0.0
    checked = sum(label not in example.unknown for label in labels) / len(labels)
    return example.weight * checked * min(4, len(example.sentence.text) / FULL_WEIGHT_LENGTH)


def _shared_terms(terms: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms that several groups use, closed by UNSEEN, and their inverse sentence frequencies."""
    distinct = np.unique(terms)
    columns = np.searchsorted(distinct, terms)

    def count_holders(holders: np.ndarray) -> np.ndarray:
        return np.diff(sparse.csr_array((np.ones(len(columns), bool), (columns, holders))).indptr)

    kept = (count_holders(groups[rows]) >= MIN_GROUPS) & (distinct != UNKNOWN_WORD_TERM)
    sentence_counts = np.append(count_holders(rows)[kept], 1)
    return np.append(distinct[kept], UNSEEN), (1 + np.log(len(groups) / sentence_counts)).astype(np.float32)


def _with_terms(start: SentenceFilter, terms: np.ndarray) -> SentenceFilter:
    """Add terms with the idf and weight that they had while unseen, which changes no score."""
    merged = np.union1d(start.terms, terms)
    source = np.where(np.isin(merged, start.terms), np.searchsorted(start.terms, merged), -1)
    return replace(start, terms=merged, idf=start.idf[source], weights=start.weights[source])


def _cut(relevance: np.ndarray, missed: float) -> float:
    """The highest threshold that loses less than the share `missed` of these sentences."""
    if not len(relevance):
        return MAX_THRESHOLD
    return min(MAX_THRESHOLD, float(np.quantile(relevance, min(1, missed), method="inverted_cdf")))
