"""Jang and Stikkel's hierarchy: frozen sentence vectors, read in runs by BiLSTMs that vote."""

import numpy as np
from scipy.special import expit

from models.clauses.compact import unpack, unpack_several
from models.clauses.encoder import SentenceEncoder
from models.clauses.interface import ClauseDocument

RUN = 16
SCALING = "scaling.safetensors"


class HierarchicalScorer:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.encoder = SentenceEncoder(files)
        self.scaling = unpack(files[SCALING])
        self.voters = unpack_several(files, "voter")

    def logits(self, document: ClauseDocument) -> np.ndarray:
        """The median is over a cut-off just when most voters are, so one score holds the vote at every cut-off."""
        runs = in_runs((self.encoder.vectors(document) - self.scaling["mean"]) * self.scaling["scale"])
        votes = np.median([voter_logits(voter, runs) for voter in self.voters], axis=0)
        return votes.reshape(-1, votes.shape[2])[: len(document.sentences)]


def in_runs(rows: np.ndarray) -> np.ndarray:
    """Cut one document's rows into runs, of which the last is filled up with zeros."""
    return np.pad(rows, ((0, -len(rows) % RUN), (0, 0))).reshape(-1, RUN, rows.shape[1])


def voter_logits(voter: dict[str, np.ndarray], runs: np.ndarray) -> np.ndarray:
    """Score runs of sentences with one BiLSTM."""
    states = np.concatenate([_lstm(voter, "l0", runs), _lstm(voter, "l0_reverse", runs[:, ::-1])[:, ::-1]], axis=2)
    return states @ voter["topics.weight"] + voter["topics.bias"]


def _lstm(voter: dict[str, np.ndarray], layer: str, runs: np.ndarray) -> np.ndarray:
    recurrent = voter[f"lstm.weight_hh_{layer}"]
    inputs = np.tensordot(runs, voter[f"lstm.weight_ih_{layer}"], 1)
    inputs += voter[f"lstm.bias_ih_{layer}"] + voter[f"lstm.bias_hh_{layer}"]
    state = cell = np.zeros((len(runs), len(recurrent)), np.float32)
    states = []
    for step in range(RUN):
        admit, keep, new, show = np.hsplit(inputs[:, step] + state @ recurrent, 4)
        cell = expit(keep) * cell + expit(admit) * np.tanh(new)
        states.append(state := expit(show) * np.tanh(cell))
    return np.stack(states, axis=1)
