"""For each label, a cheap guess at which sentences hold it.

The pre-ranker starts from the label's name and definition and from the patterns' hits, and is corrected by every
answer. It is refitted each round, so it learns between trainings and for labels that no tagger knows yet.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models.sampling.query import QueryContext
from models.sampling.terms import WIDTH, HashedTerms
from models.tagging.interface import TaggerInput
from models.tagging.logistic import fit_correction
from models.tagging.position import POSITIONS, position_buckets
from models.tagging.sentence_filter import sigmoid
from models.text.terms import unit_rows

BASE_LOGIT = -4.5
KEYWORD_LOGIT = 3.0
"""What the best keyword matches in the pool gain."""
HINT_LOGIT = 5.0
OPENING_LOGIT = 1.5
OPENING_CHARACTERS = 1000
POSITION_VALUE = 0.25
PENALTY = 0.03
PRESUMED_EMPTY = 400
"""Random sentences that stand in as negatives, since the labelled ones are nothing like the pool."""
PRESUMED_WEIGHT = 0.3

_KEYWORD = re.compile(r"[^\W\d_]{3,}")
_PLAIN_WORDS = (
    "all and any are but for from has have how its may none not one such than that the their this was what when which "
    "who whose will with without agreement contract"
)


def keywords_of(label: str, definition: str) -> list[str]:
    words = _KEYWORD.findall(f"{label} {definition}".lower())
    return [word for word in dict.fromkeys(words) if word not in _PLAIN_WORDS.split()]


class PreRanker:
    def __init__(self, query: QueryContext, sample: Sequence[TaggerInput], chance: np.random.Generator) -> None:
        """`sample` is a part of the pool, which shows how common each term is."""
        self.labels = list(query.labels)
        terms = HashedTerms([sentence.text for sentence in sample]).wording()
        self._idf = np.log(1 + len(sample) / (1 + np.bincount(terms.indices, minlength=WIDTH))).astype(np.float32)
        # A short word's plural has a stem of its own.
        keywords = [" ".join(f"{w} {w}s" for w in keywords_of(*label)) for label in query.labels.items()]
        self._keywords = HashedTerms(keywords).words().astype(bool).astype(np.float32)
        self._best_matches = np.quantile(self._matches(terms), 0.995, axis=0).clip(min=1e-6)

        presumed = [sample[at] for at in chance.permutation(len(sample))[:PRESUMED_EMPTY]]
        features, priors = self._read([*(example.sentence for example in query.examples), *presumed])
        used = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]) > 1)
        self._used, features = used, features[:, used]
        self._weights = np.zeros((len(used), len(self.labels)), np.float32)
        for column, label in enumerate(self.labels):
            holds = [any(span.label == label for span in example.spans) for example in query.examples]
            weights = [
                e.weight * (held or label not in e.unknown) for e, held in zip(query.examples, holds, strict=True)
            ]
            if any(weights) and len(used):
                self._weights[:, column] = fit_correction(
                    features,
                    np.array(holds + [False] * len(presumed)),
                    # Until a label has been seen, presuming it absent would only undo its keywords.
                    np.array(weights + [PRESUMED_WEIGHT * any(holds)] * len(presumed)),
                    offsets=priors[:, column],
                    penalty=PENALTY,
                )

    def chances(self, sentences: Sequence[TaggerInput]) -> np.ndarray:
        """The probability that each sentence holds each label."""
        features, priors = self._read(sentences)
        return sigmoid(priors + features[:, self._used] @ self._weights)

    def _matches(self, terms: sparse.csr_array) -> np.ndarray:
        """Each keyword counts once, for more if it is rare and if the sentence is short."""
        columns = np.unique(self._keywords.indices)
        present = terms[:, columns].toarray() > 0
        scores = (present * self._idf[columns]) @ self._keywords[:, columns].toarray().T
        return scores / (np.diff(terms.indptr)[:, None] + 100) ** 0.5

    def _read(self, sentences: Sequence[TaggerInput]) -> tuple[sparse.csr_array, np.ndarray]:
        """The sentences' features, and their logits before any answer."""
        terms = HashedTerms([sentence.text for sentence in sentences]).wording()
        priors = BASE_LOGIT + KEYWORD_LOGIT * (self._matches(terms) / self._best_matches).clip(max=1.3)
        columns = {label: column for column, label in enumerate(self.labels)}
        for row, sentence in enumerate(sentences):
            if sentence.offset < OPENING_CHARACTERS:
                priors[row] += OPENING_LOGIT
            if sentence.hints:
                for label, confidence in {hit.label: hit.confidence for hit in sentence.hints}.items():
                    if label in columns:
                        priors[row, columns[label]] += HINT_LOGIT * confidence

        terms = unit_rows(terms, self._idf[terms.indices])
        places = np.eye(POSITIONS, dtype=np.float32)[position_buckets(sentences)].reshape(len(sentences), -1)
        return sparse.hstack([terms, sparse.csr_array(POSITION_VALUE * places)], format="csr"), priors
