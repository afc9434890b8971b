"""Measure the BiLSTM-CRF's training.

    python -m benchmarks.training speed DATA
    python -m benchmarks.training fine-tune DATA --score SCORE.py [--sentences 200]
    python -m benchmarks.training new-label DATA
    python -m benchmarks.training sizes DATA --score SCORE.py

DATA holds nda/ and cuad/. SCORE.py scores records.
"""

import argparse
import random
import re
import tempfile
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF

from benchmarks.extraction_systems import Row, Scorer
from benchmarks.starter.made_up import made_up_examples
from benchmarks.starter.public_data import SETS, Contract, read_contracts, weak_examples
from lexiscan.extraction import Extractor
from models.tagging.bilstm.augment import Augmenter
from models.tagging.bilstm.fit import BilstmTrainer
from models.tagging.bilstm.lattice import tag_names
from models.tagging.bilstm.network import BilstmNetwork
from models.tagging.interface import Example
from models.tagging.metrics import score_examples
from models.tagging.model import STARTER, load_model
from models.tagging.training import PRESETS, Sizes, train_model
from models.text.bio import spans_to_bio
from models.text.spans import DEFAULT_LABELS, Span
from models.text.tokens import tokenize
from models.text.vocabulary import Vocabulary, count_groups, shared_words

TAGS = tag_names(DEFAULT_LABELS)
SETTINGS = PRESETS["default"]
DAYS = re.compile(r"(?:[a-z-]+ \(\d+\)|\b\d+) (?:business |calendar )?days")


def contracts(data: Path, split: str) -> list[Contract]:
    return [contract for name in SETS for contract in read_contracts(data, name, split)]


def examples_of(chosen: Sequence[Contract]) -> list[Example]:
    return [example for contract in chosen for example in weak_examples(contract)]


def records(folder: Path, chosen: Sequence[Contract], *, patterns: bool) -> dict[str, Row]:
    extractor = Extractor(folder, use_patterns=patterns)
    return {c.known.document: extractor.record(c.document, c.known.document).to_dict() for c in chosen}


def speed(options: argparse.Namespace) -> None:
    everything = [e for contract in read_contracts(options.data, "nda", "train") for e in weak_examples(contract)]
    vocabulary = Vocabulary(shared_words(count_groups((e.group, e.sentence.text) for e in everything)))
    # Long sentences are left out: windowing them would be an easy win over a loop that does not.
    fitting = [example for example in everything if len(tokenize(example.sentence.text)) <= SETTINGS.window]
    examples = random.Random(0).sample(fitting, 2000)
    seconds = []
    for _ in range(3):
        seconds.append((our_epoch(examples, vocabulary), plain_epoch(examples, vocabulary)))
    ours, plain = len(examples) / np.median(seconds, axis=0)
    print(f"Sentences a CPU second: {ours:,.0f}, plain loop {plain:,.0f}: {ours / plain:.1f}x")


def our_epoch(examples: Sequence[Example], vocabulary: Vocabulary) -> float:
    """Includes augmenting and encoding the sentences, and the character encoder."""
    network = BilstmNetwork(SETTINGS.sizes, len(vocabulary), len(TAGS), SETTINGS.dropout)
    trainer = BilstmTrainer(network, vocabulary, DEFAULT_LABELS, SETTINGS)
    began = time.process_time()
    augmenter = Augmenter(examples, SETTINGS.hint_dropout, random.Random(0))
    list(trainer.run_epoch([augmenter.vary(example) for example in examples], 0, 1))
    return time.process_time() - began


def plain_epoch(examples: Sequence[Example], vocabulary: Vocabulary) -> float:
    """The textbook loop, with a BiLSTM of the same size and batches padded to their longest sentence."""
    sizes = SETTINGS.sizes
    words = nn.Embedding(len(vocabulary), sizes.word + sizes.spelling + sizes.flags)
    lstm = nn.LSTM(words.embedding_dim, sizes.hidden, sizes.layers, bidirectional=True)
    output, crf = nn.Linear(2 * sizes.hidden, len(TAGS)), CRF(len(TAGS))
    optimizer = torch.optim.Adam(nn.ModuleList([words, lstm, output, crf]).parameters())
    ids = [torch.from_numpy(vocabulary.read([example.sentence.text])[0]) for example in examples]
    tags = [torch.tensor(list(map(TAGS.index, spans_to_bio(tokenize(e.sentence.text), e.spans)))) for e in examples]
    began = time.process_time()
    for start in range(0, len(examples), SETTINGS.batch_size):
        batch = slice(start, start + SETTINGS.batch_size)
        padded = pad_sequence(tags[batch], padding_value=-1)
        loss = -crf(output(lstm(words(pad_sequence(ids[batch])))[0]), padded.clamp(min=0), padded >= 0, "mean")
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return time.process_time() - began


def fine_tune(options: argparse.Namespace) -> None:
    """Continue from the starter on sentences of one half of the dev contracts and score the other, both ways round.

    The train contracts will not do: the starter has learnt them, so they would hardly move it.
    """
    dev, scorer, starter = (
        contracts(options.data, "dev"),
        Scorer(options.data, options.score),
        load_model(options.model),
    )
    before = {patterns: records(options.model, dev, patterns=patterns) for patterns in (False, True)}
    for choice, seed in [("least sure", 0), *(("random", seed) for seed in range(options.draws))]:
        after: dict[bool, dict[str, Row]] = {False: {}, True: {}}
        for seen, unseen in ((dev[::2], dev[1::2]), (dev[1::2], dev[::2])):
            pool = examples_of(seen)
            order = np.random.default_rng(seed).permutation(len(pool))
            if choice == "least sure":
                order = np.argsort([found.uncertainty for found in starter.predict([e.sentence for e in pool])])[::-1]
            with tempfile.TemporaryDirectory() as folder:
                chosen = [pool[number] for number in order[: options.sentences]]
                report = train_model(chosen, DEFAULT_LABELS, Path(folder), name="tuned", start_from=options.model)
                for patterns, found in after.items():
                    found |= records(Path(folder), unseen, patterns=patterns)
            print(f"{choice}: trained in {report['cpu_seconds']:.1f} CPU s, moved {report['share_moved']:.0%}")
        for patterns, found in after.items():
            print(
                f"{choice}, {'with patterns' if patterns else 'tagger only'}: {scorer.summary(before[patterns])}",
                end="",
            )
            print(f" -> {scorer.summary(found)}; {scorer.gain(found, before[patterns])}")


def new_label(options: argparse.Namespace) -> None:
    """Add a label that looks like TERM, on 300 sentences of half of the dev contracts, and score the other half."""

    def with_days(example: Example) -> Example:
        found = (Span(*match.span(), "DAYS") for match in DAYS.finditer(example.sentence.text))
        added = tuple(span for span in found if not any(map(span.overlaps, example.spans)))
        return replace(example, spans=example.spans + added)

    dev, chance = contracts(options.data, "dev"), random.Random(0)
    pool, unseen = examples_of(dev[::2]), list(map(with_days, examples_of(dev[1::2])))
    chosen = chance.sample([example for example in pool if DAYS.search(example.sentence.text)], 50)
    chosen += chance.sample([example for example in pool if example.spans], 100) + chance.sample(pool, 150)
    with tempfile.TemporaryDirectory() as folder:
        labelled = list(map(with_days, chosen))
        train_model(labelled, [*DEFAULT_LABELS, "DAYS"], Path(folder), name="with DAYS", start_from=options.model)
        for model in map(load_model, (options.model, folder)):
            scores = score_examples(unseen, model.predict([example.sentence for example in unseen]))
            for label in model.labels:
                score = scores[label]
                print(f"{model.name}, {label}: {score.correct} right of {score.predicted}; {score.expected} to find")


def sizes(options: argparse.Namespace) -> None:
    """Train on half of the train contracts and score the tagger on the other half."""
    train, scorer = contracts(options.data, "train"), Scorer(options.data, options.score, "train")
    unseen, seen = ([c for c in train if zlib.crc32(c.known.document.encode()) % 2 == half] for half in (0, 1))
    examples = examples_of(seen) + made_up_examples()
    candidates = {
        "1 x 96": SETTINGS,
        "2 x 64": replace(SETTINGS, sizes=Sizes(hidden=64, layers=2)),
        "paper": PRESETS["paper"],
    }
    for title, settings in candidates.items():
        with tempfile.TemporaryDirectory() as folder:
            brief = replace(settings, epochs=options.epochs, min_epochs=options.epochs, validation_share=0)
            report = train_model(examples, DEFAULT_LABELS, Path(folder), name=title, settings=brief)
            began = time.process_time()
            found = records(Path(folder), unseen, patterns=False)
            rate = sum(len(contract.document.text.split()) for contract in unseen) / (time.process_time() - began)
        print(f"{title}: {scorer.summary(found)}; {report['cpu_seconds']:.0f} CPU s; {rate:,.0f} words/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {"speed": speed, "fine-tune": fine_tune, "new-label": new_label, "sizes": sizes}
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--draws", type=int, default=3, help="of random sentences")
    parser.add_argument("--epochs", type=int, default=16)
    options = parser.parse_args()
    if options.part in ("fine-tune", "sizes") and options.score is None:
        parser.error(f"{options.part} needs --score")
    torch.set_num_threads(1)
    parts[options.part](options)


if __name__ == "__main__":
    main()
