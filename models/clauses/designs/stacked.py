"""Base models that score each sentence, and a meta-learner that weighs their scores against the whole contract."""

import numpy as np

from models.clauses.compact import unpack, unpack_several
from models.clauses.designs.evidence import Candidates, gather
from models.clauses.designs.patterns import TopicPatterns
from models.clauses.designs.phrases import phrase_logits
from models.clauses.embeddings import StaticEmbeddings
from models.clauses.features import Features
from models.clauses.interface import ClauseDocument
from models.clauses.terms import TermVocabulary

LINEAR = "linear.safetensors"
TOPIC_SHARE = 0.3
"""Scales each topic's own weights down, so that they learn more slowly than those that all topics share."""
_NO_CANDIDATE = -2.0


class StackedScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.terms, self.embeddings = TermVocabulary.load(files, "terms"), StaticEmbeddings.load(files)
        self.linear = unpack(files[LINEAR])
        self.patterns = TopicPatterns.load(files)
        self.networks, self.meta_learners = unpack_several(files, "phrases"), unpack_several(files, "judge")

    def logits(self, document: ClauseDocument) -> np.ndarray:
        features = Features(document, self.terms, self.embeddings)
        margins = features.wide() @ self.linear["weights"] + self.linear["bias"]
        readings = np.stack([margins, phrase_logits(self.networks, features)], axis=2)
        return stacked_logits(
            self.meta_learners, readings, gather(readings, features, self.linear["described"], self.patterns)
        )


def stacked_logits(
    meta_learners: list[dict[str, np.ndarray]], readings: np.ndarray, evidence: Candidates
) -> np.ndarray:
    """Score sentences by topics: a candidate by the meta-learners, and the rest by the base models."""
    inputs, topics = evidence.inputs, evidence.topics
    corrections = [
        (inputs @ learner["hidden.weight"] + learner["shift.weight"].T[topics]).clip(0)
        @ learner["verdict.weight"][:, 0]
        + TOPIC_SHARE * np.einsum("ij,ij->i", learner["own.weight"].T[topics], inputs)
        for learner in meta_learners
    ]
    logits = readings.mean(axis=2) + _NO_CANDIDATE
    logits[evidence.sentences, topics] = evidence.first + np.mean(corrections, axis=0)
    return logits
