"""Rebuild the clause starter: python -m benchmarks.clause_starter CUAD_FOLDER"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.cuad import cuad_patterns, cuad_topics, read_cuad
from models.clauses.designs.stacked_training import train_on
from models.clauses.embeddings import StaticEmbeddings
from models.clauses.encoder_export import Pooled, sentence_vectors
from models.clauses.interface import IRRELEVANT, RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.model import STARTER, save_clause_model
from models.clauses.terms import TermVocabulary
from models.clauses.training import DEFAULT_BASE
from models.clauses.training_set import ClauseTrainingSet
from models.tagging.preparation import reproducible

NAME = "clause-starter-2"
_WIDTH = 128
_PLAIN_A_CONTRACT, _OTHERS_A_CONTRACT = 5, 12
_OFTEN_TOGETHER = 0.05
"""An example is left unknown for a topic that marks this share of its own topic's sentences in CUAD."""


def build(contracts: Sequence[Labelled], folder: Path) -> None:
    topics = cuad_topics()
    with reproducible(0, 1):
        embeddings = _distilled(ClauseTrainingSet(contracts, topics, progress=_show_progress))
        data = ClauseTrainingSet([*contracts, *_short_contracts(contracts, topics)], topics, progress=_show_progress)
        save_clause_model(folder, NAME, "stacked", topics, train_on(data, embeddings, cuad_patterns()))


def _distilled(data: ClauseTrainingSet) -> StaticEmbeddings:
    """The teacher's own words are included, so that a topic may be defined in words that CUAD never uses."""
    teacher = Pooled(DEFAULT_BASE).export()
    general = [word for word in teacher.tokenizer.get_vocab() if word.isascii() and word.isalpha() and len(word) > 2]
    terms = TermVocabulary.learn(((one.group, one.document.texts) for one in data.labelled), general)
    targets = sentence_vectors(data, teacher, (0, 1))
    return StaticEmbeddings.distil(terms, teacher.encode(terms.words), data.texts, targets, _WIDTH)


def _short_contracts(contracts: Sequence[Labelled], topics: Sequence[Topic]) -> Iterator[Labelled]:
    """The plainly worded sentences, set among a real contract's irrelevant ones so that their context gives no hint."""
    rng, plain = np.random.default_rng(0), list(_plain_sentences(contracts, topics))
    for batch in np.array_split(rng.permutation(len(plain)), len(plain) // _PLAIN_A_CONTRACT):
        host = contracts[int(rng.integers(len(contracts)))]
        others = np.flatnonzero(~host.labels.any(axis=1))
        skipped = rng.integers(max(1, len(others) - _OTHERS_A_CONTRACT))
        rows = [(host.document.texts[number], host.labels[number]) for number in others[skipped:][:_OTHERS_A_CONTRACT]]
        for number in batch:
            rows.insert(rng.integers(len(rows) + 1), plain[number])
        texts, labels = zip(*rows, strict=True)
        yield replace(host, document=ClauseDocument.of(texts), labels=np.array(labels, np.int8), passages=())


def _plain_sentences(contracts: Sequence[Labelled], topics: Sequence[Topic]) -> Iterator[tuple[str, np.ndarray]]:
    """The topics' examples, and ordinary sentences without which plain wording itself would look relevant."""
    labels = np.concatenate([one.labels for one in contracts])
    for column, topic in enumerate(topics):
        row = np.where(labels[labels[:, column] == RELEVANT].mean(axis=0) > _OFTEN_TOGETHER, UNKNOWN, IRRELEVANT)
        row[column] = RELEVANT
        yield from ((example, row) for example in topic.examples)
    for sentence in Path(__file__).with_name("ordinary_sentences.txt").read_text(encoding="utf-8").splitlines():
        yield sentence, np.full(len(topics), IRRELEVANT)


def _show_progress(done: float, message: str) -> None:
    print(f"\r{message}: {done:.0%}  ", end="", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="CUAD_FOLDER", help="holds train.jsonl.xz")
    parser.add_argument("--output", type=Path, default=STARTER, metavar="DIR")
    options = parser.parse_args()
    build(list(read_cuad(options.data, "train", cuad_topics())), options.output)
