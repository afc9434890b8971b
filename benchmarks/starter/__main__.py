import argparse
import json
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks.starter.made_up import LOOKALIKES, made_up_examples
from benchmarks.starter.public_data import (
    SETS,
    Contract,
    corpus_contracts,
    corpus_examples,
    read_contracts,
    weak_examples,
)
from benchmarks.starter.rankers import train_rankers
from benchmarks.starter.teacher import taught, train_teacher
from lexiscan.extraction import Extractor
from lexiscan.fields.model import FIELDS_FILE
from lexiscan.known_values import RegisterError
from lexiscan.reading import ReadError
from models.encoders.store import fetch_encoder, load_encoder
from models.folder import MANIFEST
from models.runtime import Runtime
from models.tagging.interface import Example, Progress
from models.tagging.model import STARTER, ModelError
from models.tagging.training import PRESETS, TrainingSettings, train_model
from models.text.spans import DEFAULT_LABELS

NAME = "starter-2"
ENCODERS = Path("~/.cache/lexiscan/encoders").expanduser()
FOLDS = 2
FOLD_EPOCHS = 10


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.starter", description="Rebuild the starter model.")
    parser.add_argument("data", type=Path, help="the folder that holds nda/ and cuad/, as the model card describes")
    parser.add_argument("--output", type=Path, default=STARTER, help="default: the package's own starter")
    parser.add_argument("--preset", choices=PRESETS, default="thorough")
    parser.add_argument("--only", choices=("tagger", "rankers"), help="leave the other part as it is")
    parser.add_argument("--folds", type=Path, metavar="DIR", help="keep the taggers of the two folds here")
    parser.add_argument(
        "--base", default="FacebookAI/roberta-base", help="the teacher's encoder, or none for no teacher"
    )
    options = parser.parse_args(arguments)
    settings = PRESETS[options.preset]
    report: dict[str, Any] = {}
    try:
        public = (contract for name in SETS for contract in read_contracts(options.data, name, "train"))
        contracts = list(tqdm(public, "Reading", unit=" contracts", disable=None))
        examples = cache(partial(training_examples, contracts, options.base))
        if options.only != "rankers":
            report |= train_tagger(examples(), options.output, settings)
        if options.only != "tagger":
            with tempfile.TemporaryDirectory() as scratch:
                folds = options.folds or Path(scratch)
                report["rankers"] = build_rankers(contracts, examples, options.output, folds, settings)
    except (OSError, RegisterError, ReadError, ModelError) as error:
        sys.exit(f"The starter was not rebuilt: {error}")
    print(json.dumps(report, indent=2))


def training_examples(contracts: list[Contract], base: str) -> list[Example]:
    """The sentences of the public contracts, completed by the teacher, and those of the written ones."""
    public = [example for contract in contracts for example in weak_examples(contract)]
    written = corpus_examples("train")
    if base == "none":
        return public + written
    encoder = load_encoder(fetch_encoder(ENCODERS, base), Runtime(1))
    with tempfile.TemporaryDirectory() as scratch:
        train_teacher(public, written, encoder, teacher := Path(scratch, "teacher"))
        return taught(public, teacher) + written


def train_tagger(examples: list[Example], folder: Path, settings: TrainingSettings) -> dict[str, Any]:
    made_up = made_up_examples()
    examples = examples + made_up
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}", disable=None) as bar:

        def show(progress: Progress) -> None:
            bar.n = round(100 * progress.done)
            bar.set_description(progress.message)

        rehearsal = made_up + made_up_examples(LOOKALIKES)
        return train_model(
            examples, DEFAULT_LABELS, folder, name=NAME, settings=settings, on_progress=show, rehearsal=rehearsal
        )


def build_rankers(
    contracts: list[Contract],
    examples: Callable[[], list[Example]],
    folder: Path,
    folds: Path,
    settings: TrainingSettings,
) -> dict[str, float]:
    """The rankers must learn how far to trust a tagger on new contracts, so each is read by one that never saw it."""

    def fold_of(name: str) -> int:
        return zlib.crc32(name.encode()) % FOLDS

    epochs = min(settings.epochs, FOLD_EPOCHS)
    settings = replace(settings, epochs=epochs, min_epochs=epochs)
    taggers = [folds / f"fold{fold}" for fold in range(FOLDS)]
    for fold, tagger in enumerate(taggers):
        if not (tagger / MANIFEST).exists():
            train_tagger([example for example in examples() if fold_of(example.group) != fold], tagger, settings)
    contracts = [*contracts, *corpus_contracts("train")]
    extractors = list(map(Extractor, taggers))
    read = [(extractors[fold_of(one.known.document)].propose(one.document), one.known) for one in contracts]
    rankers, scores = train_rankers(read)
    folder.mkdir(parents=True, exist_ok=True)
    rankers.save(folder / FIELDS_FILE)
    return scores


if __name__ == "__main__":
    main()
