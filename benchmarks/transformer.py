"""The transformer tagger on real contracts.

    python -m benchmarks.transformer STEP DATA_DIR SCORE_PY WORK_DIR [OPTIONS]

train      train on a share of nda/train and cuad/train into WORK_DIR, and score it on the dev sets
score      score that model again
reference  score the same weights in float32 and with no filter, as the transformers pipeline would run them
speed      time that model and the transformers pipeline over the same dev documents
distil     let that model label the contracts outside its share, and teach a BiLSTM-CRF with them
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import safetensors.torch
import torch

from benchmarks.starter.made_up import made_up_examples
from benchmarks.starter.public_data import SETS, Contract, read_contracts, weak_examples
from lexiscan.extraction import Extractor, tagger_inputs
from lexiscan.reading import Document
from models.encoders.pretrained import load_pretrained
from models.tagging.bilstm.checkpoint import STATE
from models.tagging.bilstm.lattice import tag_names
from models.tagging.interface import Example
from models.tagging.model import STARTER, load_model
from models.tagging.training import train_model
from models.tagging.transformer.fit import TransformerTrainer
from models.tagging.transformer.network import TransformerNetwork
from models.tagging.transformer.pieces import Splitter
from models.tagging.transformer.stepping import Stepper
from models.tagging.transformer.training import TransformerSettings, train_transformer
from models.text.spans import DEFAULT_LABELS, Span

# As in the product's own distillation.
MOST_TAUGHT = 60_000
MOST_UNCERTAINTY = 0.5
TAUGHT_WEIGHT = 0.5


@cache
def contracts(data: Path, name: str, split: str) -> list[Contract]:
    return list(read_contracts(data, name, split))


def divided(options: argparse.Namespace) -> tuple[list[Example], list[Contract]]:
    """The examples of a seeded share of the training contracts, and the rest of the contracts."""
    everything = [contract for name in SETS for contract in contracts(options.data, name, "train")]
    random.Random(0).shuffle(everything)
    count = round(options.share * len(everything))
    labelled = [example for contract in everything[:count] for example in weak_examples(contract)]
    return labelled + (made_up_examples() if options.share == 1 else []), everything[count:]


def dev_contracts(options: argparse.Namespace, name: str) -> list[Contract]:
    every = contracts(options.data, name, "dev")
    return random.Random(0).sample(every, options.documents) if options.documents else every


def field_f1(options: argparse.Namespace, name: str, extractor: Extractor) -> str:
    chosen = {contract.known.document: contract.document for contract in dev_contracts(options, name)}
    rows = (options.data / name / "dev-fields.jsonl").read_text("utf-8").splitlines(keepends=True)
    gold, records = options.work / "gold.jsonl", options.work / "records.jsonl"
    gold.write_text("".join(row for row in rows if json.loads(row)["id"] in chosen), "utf-8")
    found = (extractor.record(document, f"{stem}.pdf").to_dict() for stem, document in chosen.items())
    records.write_text("".join(json.dumps(record) + "\n" for record in found), "utf-8")
    scores = subprocess.check_output([sys.executable, options.score, "fields", gold, records], text=True)
    return re.findall(r"F1 +([\d.]+)", scores)[-1]


def print_scores(title: str, options: argparse.Namespace, extractor: Extractor) -> None:
    """Field F1 of the whole product, and of the tagger's spans alone. Each document is tagged once."""
    assert extractor.tagger
    predict = cache(extractor.tagger.predict)
    extractor.tagger = SimpleNamespace(predict=lambda sentences: predict(tuple(sentences)))  # type: ignore[assignment]
    for name in SETS:
        scores = []
        for extractor.use_patterns in (True, False):
            scores.append(field_f1(options, name, extractor))
        print(f"{title}, {name}/dev: field F1 {scores[0]}, tagger alone {scores[1]}", flush=True)


def train(options: argparse.Namespace) -> None:
    report = train_transformer(
        divided(options)[0],
        DEFAULT_LABELS,
        options.work / "model",
        name="transformer",
        base=options.base,
        filter_from=STARTER if options.starter_filter else None,
        settings=TransformerSettings(epochs=options.epochs),
        checkpoint=options.work / "checkpoint",
    )
    print(json.dumps(report), flush=True)
    score(options)


def score(options: argparse.Namespace) -> None:
    print_scores("int8", options, Extractor(options.work / "model"))


def reference(options: argparse.Namespace) -> None:
    settings = TransformerSettings(device="cpu", precision="float32")
    base = load_pretrained(options.base)
    network = TransformerNetwork(base.encoder, len(tag_names(DEFAULT_LABELS)))
    saved = safetensors.torch.load_file(options.work / "checkpoint" / STATE)
    network.load_state_dict({name: saved[f"network/{name}"] for name in network.state_dict()})
    trainer = TransformerTrainer(
        Stepper(network, settings), Splitter.of(base, settings.window), DEFAULT_LABELS, settings
    )
    extractor = Extractor(options.work / "model")
    model = extractor.tagger
    assert model
    calibration = model.tagger.calibration  # type: ignore[attr-defined]
    in_torch = SimpleNamespace(predict=lambda sentences: trainer.predict(sentences, calibration, lambda share: None))
    extractor.tagger = replace(model, sentence_filter=replace(model.sentence_filter, threshold=0), tagger=in_torch)
    print_scores("float32-unfiltered", options, extractor)


def speed(options: argparse.Namespace) -> None:
    import transformers

    model = load_model(options.work / "model")
    peer = transformers.AutoModelForTokenClassification.from_pretrained(
        options.base, id2label=dict(enumerate(tag_names(DEFAULT_LABELS)))
    )
    peer.classifier.bias.data[0] = 100  # It finds nothing, so it spends no time on grouping entities.
    pipeline = transformers.pipeline(
        "token-classification", peer, tokenizer=options.base, device="cpu", aggregation_strategy="simple", stride=32
    )

    def ours(document: Document) -> object:
        return model.predict(tagger_inputs(document))

    def report(title: str, system: Callable[[Document], object], chosen: list[Contract]) -> None:
        words = sum(len(contract.document.text.split()) for contract in chosen)
        began = time.process_time()
        for contract in chosen:
            system(contract.document)
        seconds = time.process_time() - began
        print(f"{title}: {words:,} words in {seconds:.1f} CPU seconds, {words / seconds:,.0f} a second", flush=True)

    for name in SETS:
        report(f"LexiScan, sample of {name}/dev", ours, dev_contracts(options, name))
        report(
            f"pipeline, sample of {name}/dev", lambda document: pipeline(document.text), dev_contracts(options, name)
        )
    # The pipeline's pace is the same on any text, but ours depends on how much the filter passes.
    for name in SETS:
        report(f"LexiScan, all of {name}/dev", ours, contracts(options.data, name, "dev"))


def distil(options: argparse.Namespace) -> None:
    labelled, rest = divided(options)
    pool = [Example(sentence, (), c.known.document) for c in rest for sentence in tagger_inputs(c.document)]
    pool = random.Random(0).sample(pool, min(len(pool), MOST_TAUGHT))
    predictions = load_model(options.work / "model").predict([example.sentence for example in pool])
    taught = [
        Example(example.sentence, tuple(Span(*span[:3]) for span in found.spans), example.group, weight=TAUGHT_WEIGHT)
        for example, found in zip(pool, predictions, strict=True)
        if found.uncertainty <= MOST_UNCERTAINTY
    ]
    print(f"{len(labelled):,} labelled sentences, {len(taught):,} more from the teacher")
    texts = [example.sentence.text for example in pool]
    for title, examples, unlabelled in (("alone", labelled, texts), ("distilled", labelled + taught, [])):
        train_model(examples, DEFAULT_LABELS, options.work / title, name=title, unlabelled=unlabelled)
        print_scores(f"bilstm-{title}", options, Extractor(options.work / title))


def main() -> None:
    steps = {step.__name__: step for step in (train, score, reference, speed, distil)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=steps)
    for name in ("data", "score", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--base", default="nlpaueb/legal-bert-base-uncased")
    parser.add_argument("--share", type=float, default=1.0, help="of the training contracts")
    parser.add_argument("--epochs", type=int, default=TransformerSettings().epochs, help="the most passes")
    parser.add_argument("--documents", type=int, help="a seeded sample of each dev set, in place of all of it")
    parser.add_argument("--starter-filter", action="store_true", help="continue from the starter's sentence filter")
    options = parser.parse_args()
    torch.set_num_threads(1)
    steps[options.step](options)


if __name__ == "__main__":
    main()
