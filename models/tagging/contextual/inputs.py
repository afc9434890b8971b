"""Turn sentences into the networks' inputs. Training and prediction share every step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from models.tagging.bilstm.features import encode
from models.tagging.bilstm.lattice import Lattice, tag_names
from models.tagging.contextual.terms import token_terms
from models.tagging.crf_tagger import CrfTagger
from models.tagging.interface import TaggerInput
from models.tagging.model import EntityModel
from models.text.spans import DEFAULT_LABELS
from models.text.tokens import Token
from models.text.vocabulary import Vocabulary

STARTER_TAGS = tag_names(DEFAULT_LABELS)
_SURE = 0.01
"""The starter's probabilities are kept this far from 0, so that a project's labels can overrule it."""
_FLAG_COLUMNS = 4
"""Shape, gap and pattern hit. A few hundred sentences are too few to learn from their places in the document."""


class ContextualBatch(NamedTuple):
    """Padded, time first."""

    vectors: np.ndarray
    terms: np.ndarray
    flags: np.ndarray
    starter: np.ndarray
    prior: np.ndarray
    lengths: np.ndarray


@dataclass(frozen=True)
class Inputs:
    """Sentences end to end, one row a token. None of them is blank."""

    tokens: list[list[Token]]
    lengths: np.ndarray
    terms: np.ndarray
    flags: np.ndarray
    starter: np.ndarray
    """The starter's probability of each of its tags. It sees names, dates and amounts, whatever the labels are."""
    prior: np.ndarray
    """The starter's log-odds against O of each of the model's tags. A network learns a correction to them."""
    vectors: np.ndarray
    """The encoder's. For the small network they have no columns."""

    def select(self, sentences: np.ndarray, vectors: Sequence[np.ndarray] = ()) -> "Inputs":
        """Return the inputs of the sentences with these numbers, and with `vectors` if they are given."""
        firsts = np.cumsum(self.lengths) - self.lengths
        lengths = self.lengths[sentences]
        rows = np.repeat(firsts[sentences] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        arrays = {name: getattr(self, name)[rows] for name in ContextualBatch._fields[:-1]}
        chosen = Inputs([self.tokens[number] for number in sentences], lengths, **arrays)
        return replace(chosen, vectors=np.concatenate(vectors)) if len(vectors) else chosen

    def padded(self, rows: np.ndarray, lengths: np.ndarray) -> ContextualBatch:
        """Return the batch whose cells hold these rows."""
        vectors = self.vectors[rows]
        return ContextualBatch(
            vectors, self.terms[rows], self.flags[rows], self.starter[rows], self.prior[rows], lengths
        )

    def batch(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[ContextualBatch, np.ndarray]:
        """Pad these runs of tokens into a batch. Also return the row behind each of its cells."""
        rows = starts + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
        return self.padded(rows, lengths), rows


def read_inputs(
    sentences: Sequence[TaggerInput], labels: Sequence[str], starter: EntityModel | None, trusted: Sequence[str]
) -> Inputs:
    """Read the sentences, with their terms still as hashes. The starter gives the prior for the `trusted` labels."""
    tagger = starter.tagger if starter and isinstance(starter.tagger, CrfTagger) else None
    encoded = encode(sentences, tagger.vocabulary if tagger else Vocabulary())
    tags = tag_names(labels)
    seen = np.zeros((len(encoded.words), len(STARTER_TAGS)), np.float32)
    prior = np.zeros((len(encoded.words), len(tags)), np.float32)
    if starter and tagger:
        marginals = Lattice(tagger.emissions(sentences, encoded), encoded.lengths, tagger.transitions).marginals
        for tag, column in zip(tag_names(tagger.labels), marginals.T, strict=True):
            if tag in STARTER_TAGS:
                seen[:, STARTER_TAGS.index(tag)] = column
        # The starter never learnt to keep quiet in the sentences that its filter rejects.
        passed = np.repeat(starter.relevance(sentences) >= starter.threshold, encoded.lengths)
        logs = np.log(_SURE + np.where(passed[:, None], seen, np.eye(len(STARTER_TAGS))[0]))
        for tag in tag_names(trusted)[1:]:
            prior[:, tags.index(tag)] = logs[:, STARTER_TAGS.index(tag)] - logs[:, 0]
    terms = token_terms([sentence.text for sentence in sentences], encoded.tokens)
    vectors = np.zeros((len(terms), 0), np.float16)
    return Inputs(encoded.tokens, encoded.lengths, terms, encoded.flags[:, :_FLAG_COLUMNS], seen, prior, vectors)
