"""A CRF over each contract's sentences, as a peer for the clause designs. It needs python-crfsuite.

It is not part of the product: US patent 9,645,988 claims a form of it.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite
from scipy.special import logit

from models.clauses.cutoffs import RECALLS
from models.clauses.interface import ClauseDocument, Labelled, Topic
from models.clauses.model import ClauseModel
from models.clauses.terms import words_of

SETTINGS = {"c2": 1.0, "max_iterations": 60, "feature.minfreq": 2}


def items(document: ClauseDocument) -> pycrfsuite.ItemSequence:
    split = map(words_of, document.texts)
    return pycrfsuite.ItemSequence([["bias", *{*words, *map("|".join, pairwise(words))}] for words in split])


class CrfScorer:
    def __init__(self, paths: list[Path]) -> None:
        self.taggers = [pycrfsuite.Tagger() for _ in paths]
        for tagger, path in zip(self.taggers, paths, strict=True):
            tagger.open(str(path))

    def logits(self, document: ClauseDocument) -> np.ndarray:
        sequence, columns = items(document), []
        for tagger in self.taggers:
            tagger.set(sequence)
            columns.append([tagger.marginal("1", number) for number in range(len(sequence))])
        return logit(np.array(columns).T)


def crf_model(contracts: list[Labelled], topics: dict[int, Topic], folder: Path) -> ClauseModel:
    """One CRF for each topic, by its column. Those already in the folder are not trained again."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {column: folder / f"{column}.crfsuite" for column in topics}
    missing = [column for column, path in paths.items() if not path.exists()]
    sequences = [items(one.document) for one in contracts] if missing else []
    for column in missing:
        trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
        for sequence, one in zip(sequences, contracts, strict=True):
            trainer.append(sequence, list(map(str, one.labels[:, column])))
        trainer.train(str(paths[column]))
    curves = np.full((len(topics), len(RECALLS)), 0.5)
    return ClauseModel(
        "crfsuite", "crfsuite", tuple(topics.values()), CrfScorer(list(paths.values())), curves, np.zeros(len(topics))
    )
